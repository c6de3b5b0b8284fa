// One person's recordings. Each is uploaded and measured once, and a faulty one costs only itself.
//
// A take is `{name, file, isRecorded}`. In time it gains `measures` and their `task`, or else a
// `fault`, which `canRetry` if the service was to blame.

import { measureAudio } from "../api.js";
import { bytesOf } from "./files.js";

const CODEC_PADDING_SECONDS = 0.5;

const areEqual = (one, other) =>
  one.length === other.length && one.every((byte, place) => byte === other[place]);

/** Calls `onChange` whenever a take is added, removed or measured. */
export function startTakes(models, onChange) {
  const [limits] = models;
  let takes = [];
  let queue = Promise.resolve(); // one upload at a time leaves the service room for others

  function admit(take) {
    const earlier = takes.slice(0, takes.indexOf(take));
    const kept = earlier.filter((each) => !each.fault || each.canRetry);
    const twin = kept.find((each) => each.bytes && areEqual(each.bytes, take.bytes));
    if (twin) throw new Error(`This is the same recording as ${twin.name}, so it is not counted again.`);
    if (kept.length >= limits.max_audio_files) {
      throw new Error(`One person can have ${limits.max_audio_files} recordings, so this one is not used.`);
    }
  }

  /** Only the service can know one take in two formats, and only when it has both. */
  async function refuseCopy(take, signal) {
    const mayBeSame = (each) =>
      each.measures &&
      each.task.name === take.task.name &&
      !(each.isRecorded && take.isRecorded) &&
      Math.abs(each.seconds - take.seconds) < CODEC_PADDING_SECONDS;
    const others = takes.filter(mayBeSame);
    if (!others.length) return;
    const { errors } = await measureAudio([...others, take], signal);
    const repeat = errors.find(({ row }) => row > others.length);
    if (repeat) throw new Error(repeat.message);
  }

  async function measure(take) {
    const { signal } = take.removal;
    try {
      take.bytes ??= await bytesOf(take.file, limits);
      signal.throwIfAborted();
      admit(take);
      const [{ measures, model, quality }] = (await measureAudio([take], signal)).recordings;
      const { task } = models.find(({ name }) => name === model.name);
      await refuseCopy(Object.assign(take, { task, seconds: quality.duration_s }), signal);
      take.measures = quality.why_voices_unchecked ? { ...measures, voices: "unchecked" } : measures;
    } catch (refusal) {
      Object.assign(take, { fault: refusal.message, canRetry: refusal.isAboutInput === false });
    }
    if (!signal.aborted) onChange();
  }

  function enqueue(some) {
    for (const take of some) {
      take.fault = null;
      queue = queue.then(() => measure(take));
    }
    onChange();
  }

  return {
    all: () => takes,
    add(files, isRecorded = false) {
      const added = files.map((file) => ({ name: file.name, file, isRecorded, removal: new AbortController() }));
      takes = [...takes, ...added];
      enqueue(added);
    },
    retry: () => enqueue(takes.filter((take) => take.fault && take.canRetry)),
    remove(some) {
      for (const take of some) take.removal.abort();
      takes = takes.filter((take) => !some.includes(take));
      onChange();
    },
  };
}
