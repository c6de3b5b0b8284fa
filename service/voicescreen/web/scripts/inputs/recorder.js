// The record button, with what to say, a clock and a level meter.

import { byId, fill } from "../dom.js";
import { prepareCapture, recordVoice } from "./microphone.js";

const NO_PASSAGE =
  "Choose the reader’s first language above, to see the passage. If there is none for it, any " +
  "text in that language will do, but a call needs a model that is made for it.";

const clock = (seconds) =>
  `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

/** Calls `onRecorded` with each WAV blob. `ask` takes the prompt of the task to record. */
export function startRecorder(onRecorded) {
  const [button, cue, countdown, meter] = ["record", "cue", "countdown", "level"].map(byId);
  const recorder = button.closest(".recorder");
  let prompt;
  let recording = null;
  let press = record;

  function show(phase, words, count, level = meter.min) {
    recorder.dataset.phase = phase;
    // Rewriting unchanged words would make a screen reader repeat them into the microphone.
    if (cue.textContent !== words) fill(cue, words);
    countdown.textContent = count;
    meter.value = level;
  }

  function offer(label, action) {
    if (button.textContent !== label) fill(button, label);
    press = action;
  }

  function rest() {
    recording = null;
    offer("Record", record);
    show("idle", prompt.instruction, prompt.is_open_ended ? clock(0) : prompt.seconds);
  }

  function cancel() {
    recording?.abort();
    rest();
  }

  function showProgress({ seconds, level, stop }) {
    if (seconds < 0) return show("ready", "Take a breath", Math.ceil(-seconds), level);
    if (prompt.is_open_ended) offer("Stop", stop);
    const count = prompt.is_open_ended ? clock(seconds) : Math.ceil(prompt.seconds - seconds);
    show("recording", prompt.cue, count, level);
  }

  async function record() {
    recording = new AbortController();
    const { signal } = recording;
    offer("Cancel", cancel);
    fill(byId("microphone-error"));
    show("ready", "Waiting for the microphone…", "…");
    recorder.scrollIntoView({ block: "nearest" });
    try {
      const wav = await recordVoice({
        longest: prompt.seconds,
        signal,
        onVerified: (words) => fill(byId("capture"), words),
        onProgress: showProgress,
      });
      signal.throwIfAborted();
      onRecorded(wav);
    } catch (error) {
      if (signal.aborted) return;
      fill(byId("microphone-error"), error.message);
    }
    rest();
  }

  function ask(chosen, language) {
    prompt = chosen;
    showPassage(language);
    cancel();
  }

  function showPassage(language) {
    const passage = prompt.passages[language];
    byId("passage").lang = passage ? language : "en";
    fill(byId("passage"), passage ?? (prompt.passage && NO_PASSAGE));
  }

  button.addEventListener("click", () => press());
  // Made ready while the service is known to be there. A failure is met again on recording.
  prepareCapture().catch(() => {});
  return { ask, showPassage, cancel, isRecording: () => recording !== null };
}
