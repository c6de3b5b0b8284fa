// Raw capture of one recording.

import { wavOf } from "./wav.js";

const READY_SECONDS = 3;

// Each of these treats a steady vowel as noise, or reshapes the loudness of words and pauses.
const PROCESSING = {
  echoCancellation: "echo cancellation",
  noiseSuppression: "noise suppression",
  autoGainControl: "gain control",
};
const INSTEAD = "or record with another app and drop the file below.";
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
 * Resolves to a WAV blob of at most `longest` seconds. `onProgress` gets the seconds so far, which
 * are negative during the countdown, the peak in dB, and a function that ends the recording now.
 */
export async function recordVoice({ longest, signal, onVerified, onProgress }) {
  const stream = await openMicrophone();
  const [track] = stream.getAudioTracks();
  let source;
  try {
    signal.throwIfAborted();
    onVerified(verifyRaw(track.getSettings()));
    const context = await prepareCapture();
    await context.resume();
    signal.throwIfAborted();
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    source = context.createMediaStreamSource(stream);
    source.connect(capture);
    const blocks = await new Promise((resolve, reject) => {
      const collect = collector(context.sampleRate, longest, onProgress, resolve);
      capture.port.onmessage = ({ data }) => collect(data);
      signal.onabort = () => reject(signal.reason);
      track.onended = () => reject(new Error("The microphone was disconnected. Record again."));
    }).finally(() => (capture.port.onmessage = null));
    return wavOf(blocks, context.sampleRate);
  } finally {
    track.stop();
    source?.disconnect();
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
function collector(rate, longest, onProgress, onDone) {
  const kept = [];
  const stop = () => onDone(kept);
  let seconds = -READY_SECONDS;
  return (block) => {
    if (seconds >= 0) kept.push(block);
    const peak = block.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-5);
    onProgress({ seconds, level: 20 * Math.log10(peak), stop });
    seconds += block.length / rate;
    if (seconds >= longest) stop();
  };
}
