// Raw capture of one held vowel.

import { wavOf } from "./wav.js";

export const HOLD_SECONDS = 5;
const READY_SECONDS = 3;

// Each of these treats a steady vowel as noise, or reshapes its loudness.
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

/** Resolves to a WAV blob. `onProgress` gets the phase, the seconds left and the peak in dB. */
export async function recordVowel({ signal, onVerified, onProgress }) {
  const stream = await openMicrophone();
  const [track] = stream.getAudioTracks();
  const context = new AudioContext();
  try {
    signal.throwIfAborted();
    onVerified(verifyRaw(track.getSettings()));
    await context.audioWorklet.addModule(new URL("capture-worklet.js", import.meta.url));
    signal.throwIfAborted();
    const capture = new AudioWorkletNode(context, "capture", { numberOfOutputs: 0 });
    context.createMediaStreamSource(stream).connect(capture);
    const blocks = await new Promise((resolve, reject) => {
      const collect = collector(context.sampleRate, onProgress, resolve);
      capture.port.onmessage = ({ data }) => collect(data);
      signal.onabort = () => reject(signal.reason);
      track.onended = () => reject(new Error("The microphone was disconnected. Record again."));
    }).finally(() => (capture.port.onmessage = null));
    return wavOf(blocks, context.sampleRate);
  } finally {
    track.stop();
    context.close();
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
function collector(rate, onProgress, onDone) {
  const kept = [];
  let seconds = 0;
  return (block) => {
    const isHolding = seconds >= READY_SECONDS;
    const end = isHolding ? READY_SECONDS + HOLD_SECONDS : READY_SECONDS;
    const peak = block.reduce((most, sample) => Math.max(most, Math.abs(sample)), 1e-5);
    onProgress({ isHolding, secondsLeft: Math.ceil(end - seconds), level: 20 * Math.log10(peak) });
    if (isHolding) kept.push(block);
    seconds += block.length / rate;
    if (seconds >= READY_SECONDS + HOLD_SECONDS) onDone(kept);
  };
}
