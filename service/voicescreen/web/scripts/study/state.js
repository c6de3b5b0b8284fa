// A study, and every change to it. Nothing else alters it, and the screen is drawn from it.
//
// A person is `{key, id, group, age, sex}`. A take is `{key, person, name, audio, status}`, where
// `person` is a key, set when the take is made. Its status is `waiting`, `measured`, `refused`, or
// `failed` if the service was to blame. Removing only sets `isRemoved`, so it can be undone.
// People and takes are replaced, never edited, so slow work can tell that its own is out of date.

import { whyNotAnId } from "../people/ids.js";

export const DETAILS = ["group", "age", "sex"];
export const INTERRUPTED = "interrupted";
export const REPEATED = "repeated";

export const state = {
  study: null, // {started, language, passage, model, isBlind, isKept, room, edits, exported, people, takes}
  person: null, // the key of the one who is on screen
  take: null, // the key of the one take that the result shows, in place of the person
  draft: "", // the next person's id, as far as it has been typed
  recording: null,
  said: {}, // messages, by their place on the screen
};

const listeners = [];
export const onChange = (listener) => listeners.push(listener);

export function show(changes) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

export const say = (place, message) => show({ said: { ...state.said, [place]: message } });

/** A change that an export would hold. */
export const edit = (changes, shown) =>
  show({ study: { ...state.study, ...changes, edits: state.study.edits + 1 }, ...shown });

export const people = () => state.study.people.filter((each) => !each.isRemoved);
export const personBy = (key) => state.study.people.find((each) => each.key === key);
export const takesOf = (key) =>
  state.study.takes.filter((each) => each.person === key && !each.isRemoved);
export const allTakes = () => people().flatMap(({ key }) => takesOf(key));
export const isExported = () => state.study.edits === state.study.exported;

const replaced = (list, key, changes) =>
  list.map((each) => (each.key === key ? { ...each, ...changes } : each));

export function open(study) {
  const person = study?.people.findLast((each) => !each.isRemoved)?.key ?? null;
  show({ study, person, take: null, draft: "", said: {} });
}

export const newStudy = (settings) => ({
  started: new Date().toISOString(),
  room: null,
  edits: 0,
  exported: 0,
  people: [],
  takes: [],
  ...settings,
});

export const choose = (person) => show({ person, take: null, draft: "", said: {} });

/** Adds them all or, if that throws, nobody. */
export function addPeople(added) {
  const all = [...state.study.people];
  for (const { id, ...details } of added) {
    const why = whyNotAnId(id, all);
    if (why) throw new Error(why);
    all.push({ group: "", age: "", sex: "", ...details, id, key: `p${all.length + 1}` });
  }
  edit({ people: all }, { person: all.at(-added.length).key, take: null, draft: "", said: {} });
}

export function changePerson(key, details) {
  const why = whyNotAnId(
    details.id,
    state.study.people.filter((each) => each.key !== key),
  );
  if (why) throw new Error(why);
  edit({ people: replaced(state.study.people, key, details) }, { said: {} });
}

export function addTake(person, take) {
  const { takes } = state.study;
  const added = { status: "waiting", isNew: true, ...take, person, key: `t${takes.length + 1}` };
  edit({ takes: [...takes, added] }, { take: null });
}

/** What the service found. It follows from the audio, so it is no edit. */
export function settleTake(take, outcome) {
  const takes = state.study.takes.map((each) => (each === take ? { ...take, ...outcome } : each));
  show({ study: { ...state.study, takes } });
}

export function retry() {
  const takes = state.study.takes.map((each) =>
    each.status === "failed" ? { ...each, status: "waiting" } : each,
  );
  show({ study: { ...state.study, takes } });
}

/** Whether a take is a copy depends on the others, so those concerned are looked at again. */
function rearranged(takes, isConcerned) {
  const isOpen = (take) =>
    take.code !== INTERRUPTED && (take.code === REPEATED || isConcerned(take));
  return takes.map((each) => (isOpen(each) ? { ...each, status: "waiting" } : each));
}

export function changeTake(key, changes) {
  const takes = rearranged(replaced(state.study.takes, key, changes), (each) => each.key === key);
  edit({ takes }, { take: null });
}

export function setRemoved(key, isRemoved) {
  const takes = rearranged(state.study.takes, (each) => each.person === key);
  const shown = { person: isRemoved ? null : key, take: null };
  edit({ people: replaced(state.study.people, key, { isRemoved }), takes }, shown);
}
