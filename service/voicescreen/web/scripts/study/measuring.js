// Has each waiting take measured, one at a time, which leaves the service room for others.

import { measureAudio } from "../api.js";
import { allTakes, REPEATED, settleTake, state, personBy } from "./state.js";

const CODEC_PADDING_SECONDS = 0.5;

async function areEqual(one, other) {
  if (one.size !== other.size) return false;
  const [first, second] = await Promise.all(
    [one, other].map(async (each) => new Uint8Array(await each.arrayBuffer())),
  );
  return first.every((byte, place) => byte === second[place]);
}

const refused = (code, fault) => ({
  status: "refused",
  code,
  fault,
  measures: null,
  timeline: null,
});

/** A study keeps what was measured, and never a score, which a blinded one must not hold. */
async function outcomeOf(take, models) {
  const { language, model: name } = state.study;
  const named = models.find((each) => each.name === name);
  const others = allTakes().filter((each) => each.status === "measured");
  for (const other of others) {
    const whose = `${other.name} of ${personBy(other.person).id}`;
    if (await areEqual(other.audio, take.audio)) {
      return refused(
        REPEATED,
        `This is the same recording as ${whose}, so it is not counted again.`,
      );
    }
  }
  const query = { language, count: take.isNew };
  const [{ measures, model, quality, timeline }] = (
    await measureAudio(named, [take], { ...query, timeline: true })
  ).recordings;
  const { task, extractor } = models.find((each) => each.name === model.name);
  // Only the service can know one take in two formats, and only when it has both.
  const mayBeSame = (each) =>
    each.person === take.person &&
    each.task === task.name &&
    !(each.isRecorded && take.isRecorded) &&
    Math.abs(each.quality.duration_s - quality.duration_s) < CODEC_PADDING_SECONDS;
  for (const other of others.filter(mayBeSame)) {
    const [repeat] = (await measureAudio(named, [other, take], { count: false })).errors;
    if (repeat) return refused(repeat.code, repeat.message);
  }
  if (quality.why_voices_unchecked) measures.voices = "unchecked";
  return {
    status: "measured",
    code: null,
    fault: null,
    measures,
    task: task.name,
    extractor,
    quality,
    timeline,
  };
}

let isBusy = false;

export async function measureWaiting(models) {
  if (isBusy) return;
  isBusy = true;
  let take;
  while ((take = state.study && allTakes().find((each) => each.status === "waiting"))) {
    const outcome = await outcomeOf(take, models).catch(({ isAboutInput, problems, message }) =>
      isAboutInput ? refused(problems[0]?.type, message) : { status: "failed", fault: message },
    );
    if (state.study)
      settleTake(take, { ...outcome, isNew: take.isNew && outcome.status === "failed" });
  }
  isBusy = false;
}
