// A study that the user chose to keep on this device. Otherwise nothing here touches the disk.

import { clear, createStore, entries, setMany } from "../../vendor/libraries.js";

const NAME = `voicescreen ${location.pathname}`;

let store;
let release = null; // of the lock that keeps two tabs from writing over each other
let written = new Map(); // what the device holds, or is about to
let writes = 0;
let fault = null;

async function lock() {
  if (release) return;
  const held = Promise.withResolvers();
  const isOurs = await new Promise((answer) => {
    if (!navigator.locks) return answer(true);
    // After a reload, the last page's lock may take a moment to go.
    const asked = navigator.locks.request(NAME, { signal: AbortSignal.timeout(1500) }, () => {
      answer(true);
      return held.promise;
    });
    asked.catch(() => answer(false));
  });
  if (!isOurs)
    throw new Error("The study on this device is open in another tab. Close that one, and reload.");
  release = held.resolve;
  store ??= createStore(NAME, "study");
}

function unlock() {
  release?.();
  release = null;
}

/** The study that the device holds, if any. This tab is then the one that writes it. */
export async function keptStudy() {
  if (!(await indexedDB.databases()).some(({ name }) => name === NAME)) return null;
  await lock();
  written = new Map(await entries(store));
  const head = written.get("study");
  if (!head) unlock();
  return head && { ...head, takes: head.takes.map((key) => written.get(key)) };
}

export async function startKeeping() {
  if (await keptStudy())
    throw new Error("This device holds a study already. Reload the page to open it.");
  await lock();
  navigator.storage?.persist?.();
}

let last;

/** Writes what has changed, as one transaction. `onDone` hears when `keeping` may have changed. */
export async function keep(study, onDone) {
  if (study === last) return;
  last = study;
  const head = { ...study, takes: study.takes.map((take) => take.key) };
  const takes = study.takes.filter((take) => fault || written.get(take.key) !== take);
  const changed = [["study", head], ...takes.map((take) => [take.key, take])];
  for (const [key, value] of changed) written.set(key, value);
  writes += 1;
  try {
    await setMany(changed, store);
    if (changed.length > study.takes.length) fault = null;
  } catch (error) {
    fault = `This device could not keep the study (${error?.name}). Export it now, and free some space.`;
  }
  writes -= 1;
  onDone();
}

export const keeping = () => ({ fault, isSafe: !writes && !fault });

export async function erase() {
  await clear(store);
  [written, fault] = [new Map(), null];
  unlock();
}
