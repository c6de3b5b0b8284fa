// The record button, with its countdown and level meter.

import { byId, fill } from "../dom.js";
import { HOLD_SECONDS, recordVowel } from "./microphone.js";

const INSTRUCTION = `In a quiet room, about 10 cm from the microphone, hold one steady “aaah” for ${HOLD_SECONDS} seconds.`;

/** Calls `onRecorded` with each WAV blob. Returns a function that cancels a recording. */
export function startRecorder(onRecorded) {
  const [button, cue, countdown, meter] = ["record", "cue", "countdown", "level"].map(byId);
  let recording = null;

  function show(phase, words, count, level = meter.min) {
    button.closest(".recorder").dataset.phase = phase;
    // Rewriting unchanged words would make a screen reader repeat them into the microphone.
    if (cue.textContent !== words) fill(cue, words);
    countdown.textContent = count;
    meter.value = level;
  }

  function rest() {
    recording = null;
    fill(button, "Record");
    show("idle", INSTRUCTION, "aaah");
  }

  function cancel() {
    recording?.abort();
    rest();
  }

  async function record() {
    recording = new AbortController();
    const { signal } = recording;
    fill(button, "Cancel");
    fill(byId("microphone-error"));
    show("ready", "Waiting for the microphone…", "…");
    try {
      const wav = await recordVowel({
        signal,
        onVerified: (words) => fill(byId("capture"), words),
        onProgress({ isHolding, secondsLeft, level }) {
          if (isHolding) show("hold", "Say “aaah”, and hold it", secondsLeft, level);
          else show("ready", "Take a breath", secondsLeft, level);
        },
      });
      onRecorded(wav);
    } catch (error) {
      if (signal.aborted) return;
      fill(byId("microphone-error"), error.message);
    }
    rest();
  }

  button.addEventListener("click", () => (recording ? cancel() : record()));
  rest();
  return cancel;
}
