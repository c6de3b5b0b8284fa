// Raw capture of one recording.

// Each of these treats a steady vowel as noise, or reshapes the loudness of words and pauses.
const PROCESSING = {
  echoCancellation: "echo cancellation",
  noiseSuppression: "noise suppression",
  autoGainControl: "gain control",
};
const INSTEAD = "or record with another app and add the file.";
const CUT_OFF = "The microphone was muted or paused, as by a call, so part of the voice is missing. Record again.";
const ADVICE = {
  NotAllowedError: `The microphone is blocked. Allow it in this site’s settings, ${INSTEAD}`,
  NotFoundError: `No microphone was found. Connect one, ${INSTEAD}`,
  NotReadableError: `The microphone cannot be opened. Close other apps that use it, ${INSTEAD}`,
};

const listed = (names) =>
  new Intl.ListFormat("en-GB").format(names.map((each) => PROCESSING[each]));

let prepared;

/** The one audio context, with its worklet, which has to be fetched from the service. */
export function prepareCapture() {
  const load = async () => {
    const context = new AudioContext();
    try {
      await context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
      context.suspend();
      return context;
    } catch {
      prepared = null;
      context.close();
      throw new Error("The service cannot be reached. Check that it is running, and record again.");
    }
  };
  if (!isSecureContext) return Promise.resolve(); // opening the microphone explains that
  return (prepared ??= load());
}

/**
 * Resolves to the `blocks` of at most `longest` seconds, their `rate`, and any `fault` that cut them
 * short. `signal` ends it early. `onProgress` gets the `seconds` so far, which are negative during
 * the countdown, and the peak's `level` in dB.
 */
export async function recordVoice({ longest, readySeconds, signal, onProgress }) {
  const stream = await openMicrophone();
  const [track] = stream.getAudioTracks();
  const ended = new AbortController();
  // A phone that locks its screen takes the microphone away.
  const awake = navigator.wakeLock?.request("screen").catch(() => null);
  let source;
  try {
    const verified = verifyRaw(track.getSettings());
    const context = await prepareCapture();
    await Promise.race([context.resume(), new Promise((resume) => setTimeout(resume, 2000))]);
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    source = context.createMediaStreamSource(stream);
    source.connect(capture);
    const blocks = [];
    const fault = await new Promise((end) => {
      const on = (target, kind, listener) => target.addEventListener(kind, listener, { signal: ended.signal });
      const check = () => (track.muted || context.state !== "running") && end(CUT_OFF);
      const collect = collector(blocks, context.sampleRate, -readySeconds, longest, onProgress, end);
      capture.port.onmessage = ({ data }) => collect(data);
      on(signal, "abort", () => end());
      on(track, "ended", () => end("The microphone was disconnected. Record again."));
      on(track, "mute", () => end(CUT_OFF));
      on(context, "statechange", check);
      check();
      if (signal.aborted) end();
    }).finally(() => (capture.port.onmessage = null));
    return { blocks, rate: context.sampleRate, verified, fault };
  } finally {
    ended.abort();
    track.stop();
    source?.disconnect();
    awake?.then((lock) => lock?.release());
  }
}

async function openMicrophone() {
  if (!isSecureContext) {
    throw new Error(
      `Browsers record only over HTTPS or on localhost. Open the page that way, ${INSTEAD}`,
    );
  }
  const raw = Object.fromEntries(Object.keys(PROCESSING).map((name) => [name, false]));
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: { ...raw, channelCount: 1 } });
  } catch (error) {
    throw new Error(ADVICE[error.name] ?? `The microphone failed: ${error.message}`);
  }
}

/** A browser may ignore what was asked for, so this reads back what it did. */
function verifyRaw(settings) {
  const names = Object.keys(PROCESSING);
  const on = names.filter((name) => settings[name]);
  if (on.length) {
    throw new Error(
      `This browser keeps ${listed(on)} on, which alters the voice. Try another browser, ${INSTEAD}`,
    );
  }
  const unknown = names.filter((name) => settings[name] === undefined);
  return unknown.length
    ? `This browser does not confirm that it turned off ${listed(unknown)}, so treat the result with care.`
    : `Raw capture verified: ${listed(names)} are off.`;
}

/** Time is counted in samples, so a busy page cannot shorten the recording. */
function collector(kept, rate, seconds, longest, onProgress, onDone) {
  return (block) => {
    if (seconds >= 0) kept.push(block);
    const peak = block.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-5);
    onProgress({ seconds, level: 20 * Math.log10(peak) });
    seconds += block.length / rate;
    if (seconds >= longest) onDone();
  };
}
