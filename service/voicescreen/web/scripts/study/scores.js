// Which model scores a person, on which of their takes, and the calls that the lists show.

import { screenRows } from "../api.js";
import { people, show, state, takesOf } from "./state.js";

/** The one that answers for a task in the study's language. Without a task, for the first task. */
export function modelFor(models, task) {
  const { model: name, language } = state.study;
  const able = models
    .filter((each) => (name ? each.name === name : each.is_default_audio))
    .sort((one, other) => one.task.rank - other.task.rank)
    .filter((each, _, [first]) => each.task.name === (task ?? first.task.name));
  const speaking = (code) => able.find((each) => each.language === code);
  return speaking(language) ?? speaking(null) ?? able[0];
}

export const isPending = (take) => ["waiting", "failed"].includes(take.status);

/** A person's measured takes of the best task that they have: readings, if there are any. */
export function countedTakes(models, person) {
  const measured = takesOf(person).filter((each) => each.status === "measured");
  const rank = (take) => modelFor(models, take.task).task.rank;
  return measured.filter((take) => rank(take) === Math.min(...measured.map(rank)));
}

/** Everybody who can be scored by the study's main model, with their takes. */
export const scorable = (models) =>
  people()
    .map((person) => ({ person, takes: countedTakes(models, person.key) }))
    .filter(
      ({ person, takes }) =>
        takes[0]?.task === modelFor(models).task.name && !takesOf(person.key).some(isPending),
    );

// By the study and the very takes that were scored, so an answer can never stand for others.
const verdicts = new Map();
const nameOf = (takes) =>
  [state.study.started, state.study.model, ...takes.map((each) => each.key)].join();

export const verdictOf = (takes) => verdicts.get(nameOf(takes));
export const forgetVerdicts = () => verdicts.clear();

/** One request for all who lack theirs. If it fails, the next change asks again. */
export async function scoreNew(models) {
  const wanted = state.study.isBlind
    ? []
    : scorable(models).filter(({ takes }) => !verdicts.has(nameOf(takes)));
  if (!wanted.length) return;
  const speakers = wanted.map(({ takes }) => nameOf(takes));
  const singles = wanted.flatMap(({ takes }) => takes.map((take) => nameOf([take])));
  const rows = wanted.flatMap(({ person, takes }) =>
    takes.map((each) => ({ ...each.measures, speaker: person.key })),
  );
  for (const name of speakers) verdicts.set(name, null);
  try {
    const study = await screenRows(modelFor(models), rows, {
      explain: "none",
      language: state.study.language,
    });
    for (const [place, verdict] of study.recordings.entries())
      verdicts.set(singles[place], verdict);
    for (const [place, verdict] of study.speakers.entries()) verdicts.set(speakers[place], verdict);
    show({});
  } catch {
    for (const name of speakers) verdicts.delete(name);
  }
}
