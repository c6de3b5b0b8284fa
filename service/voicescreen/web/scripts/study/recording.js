// Recording a take, or checking the room. A take belongs to the person with whom it began.

import { recordVoice } from "./microphone.js";
import { addTake, edit, INTERRUPTED, say, show, state } from "./state.js";
import { wavOf } from "./wav.js";

const READY_SECONDS = 3;
export const ROOM = { quietSeconds: 2, seconds: 5, leastLead: 30, mostPeak: -1 };
const DOUBLE_CLICK_MS = 500;

let pressed = -Infinity;

/** Record and Stop share a place, so the second click of a double one must do nothing. */
export const unhurried = (action) => (event) => {
  if (event.timeStamp - pressed > DOUBLE_CLICK_MS && event.detail < 2) {
    pressed = event.timeStamp;
    action();
  }
};

/** Whatever has been recorded by now is kept. */
export const stopRecording = () => state.recording?.stop();

async function capture(about, longest, readySeconds) {
  const stopper = new AbortController();
  const { started } = state.study;
  const progress = (changes) => show({ recording: { ...state.recording, ...changes } });
  show({ recording: { ...about, seconds: null, stop: () => stopper.abort() }, said: {} });
  try {
    const sound = await recordVoice({
      longest,
      readySeconds,
      signal: stopper.signal,
      onProgress: progress,
    });
    if (sound.blocks.length && state.study?.started === started) return sound;
    say("microphone", sound.fault);
  } catch (error) {
    say("microphone", error.message);
  } finally {
    show({ recording: null });
  }
  return null;
}

export async function recordTake(person, prompt) {
  const sound = await capture({ person, prompt }, prompt.seconds, READY_SECONDS);
  if (!sound) return;
  const names = state.study.takes.filter((take) => take.person === person).map((take) => take.name);
  let number = names.length + 1;
  while (names.includes(`take-${number}.wav`)) number += 1;
  const refusal = sound.fault && { status: "refused", code: INTERRUPTED, fault: sound.fault };
  addTake(person, {
    name: `take-${number}.wav`,
    audio: wavOf(sound.blocks, sound.rate),
    isRecorded: true,
    ...refusal,
  });
  if (!sound.fault) say("capture", sound.verified);
}

/** How far a voice stands above the room, and how near it comes to clipping. Nothing is uploaded. */
export async function checkRoom() {
  const sound = await capture({ isRoom: true }, ROOM.seconds, 0.5);
  if (!sound) return;
  if (sound.fault) return say("microphone", sound.fault);
  if (sound.blocks.length * sound.blocks[0].length < (ROOM.seconds - 0.1) * sound.rate) return;
  const decibels = (power) => 10 * Math.log10(power + 1e-10);
  const levels = sound.blocks.map((block) =>
    decibels(block.reduce((sum, x) => sum + x * x, 0) / block.length),
  );
  const centile = (share) => levels.toSorted((a, b) => a - b)[Math.floor(share * levels.length)];
  const peak = Math.max(...sound.blocks.map((block) => Math.max(...block.map(Math.abs))));
  edit({
    room: { lead: Math.round(centile(0.95) - centile(0.2)), peak: Math.round(decibels(peak ** 2)) },
  });
}
