// The result. It screens whatever subject it is given, at the prevalence that the user set.
//
// Where there is nothing to screen, a subject is `{hint}`, perhaps with `retry()`. Otherwise it is
// `{title, measures}`, perhaps with a `level`, fields known `fromStudy`, the measures of its audio
// `takes`, and `review(problems)`, which shows a refusal beside the fields at fault and returns a
// hint if it could.

import { newestOnly, screenMeasures } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { score } from "../format.js";
import { numberOrText } from "../numbers.js";
import { showEvidence } from "./evidence.js";
import { showMeasured } from "./measured.js";
import { noticeOf, showCaveat } from "./notice.js";
import { showReasons } from "./reasons.js";
import { showThousand } from "./thousand.js";
import { callOf, showVerdict } from "./verdict.js";

// On the way to 0.25, "0" is refused. A refusal waits this long for the next keystroke.
const TYPING_PAUSE_MS = 400;

const [output, prevalenceBox, prevalenceError] = ["output", "prevalence", "prevalence-error"].map(
  byId,
);
const nextRequest = newestOnly();
let model, subject;
let accepted = ""; // the last prevalence that the service took; at first, its own default

export const prevalence = () => accepted;

export function showSubject(chosenModel, chosenSubject) {
  const isAnotherModel = chosenModel !== model;
  [model, subject] = [chosenModel, chosenSubject];
  if (isAnotherModel) showPlaceholder("Screening…");
  screen(prevalenceError.textContent ? accepted : typedPrevalence());
}

function typedPrevalence() {
  const typed = numberOrText(prevalenceBox.value.replace(/%\s*$/, ""));
  if (typed === "") return accepted;
  return typeof typed === "number" ? Number((typed / 100).toPrecision(12)) : typed;
}

async function screen(share) {
  const signal = nextRequest();
  if (!subject.measures) return showPlaceholder(subject.hint);
  output.ariaBusy = true;
  try {
    const verdict = await screenMeasures(model, subject, { prevalence: share }, signal);
    if (signal.aborted) return;
    subject.review?.([]);
    showResult({ ...verdict, ...subject.fromStudy });
  } catch (refusal) {
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    if (!signal.aborted) showRefusal(refusal, share);
  }
}

function showRefusal({ problems = [], message }, share) {
  if (problems.some(({ loc }) => loc[1] === "prevalence" && loc[0] === "query")) {
    const sent = typeof share === "number" ? ` It was sent as a share of 1: ${share}.` : "";
    markPrevalence(message + sent);
    return screen(accepted);
  }
  const hint = subject.review?.(problems);
  showPlaceholder(hint, hint ? "" : message);
}

function markPrevalence(complaint) {
  fill(prevalenceError, complaint);
  prevalenceBox.ariaInvalid = Boolean(complaint);
}

function showResult(verdict) {
  if (accepted === "") prevalenceBox.value = 100 * verdict.population.prevalence;
  accepted = verdict.population.prevalence;
  const inputs = new Map(model.inputs.map((input) => [input.name, input]));
  showVerdict(verdict, subject.title);
  byId("meaning").hidden = !model.makes_calls;
  showThousand(verdict);
  showReasons(verdict, inputs, model.stable_from);
  showMeasured(model, subject.takes);
  const [caveat] = noticeOf(model).caveat;
  const words = `${callOf(verdict)} · score ${score(verdict.risk, verdict.threshold)}`;
  fill(
    byId("peek"),
    el(
      `a.${verdict.call}`,
      { href: "#output" },
      el("strong", {}, words),
      caveat && el("span.note", {}, caveat),
    ),
  );
  finish({ hasResult: true });
}

function showPlaceholder(hint, complaint = "") {
  fill(byId("hint"), hint);
  fill(byId("result-error"), complaint);
  fill(byId("peek"), subject.measures && el("a", { href: "#output" }, hint ?? "No result"));
  byId("retry").hidden = !complaint && !subject.retry;
  finish({ hasResult: false });
}

function finish({ hasResult }) {
  showCaveat(model);
  showEvidence(model, subject.level ?? "recording");
  byId("result").hidden = byId("print").hidden = !hasResult;
  byId("placeholder").hidden = hasResult;
  output.ariaBusy = null;
}

prevalenceBox.addEventListener("input", () => {
  markPrevalence("");
  screen(typedPrevalence());
});
byId("retry").addEventListener("click", () =>
  subject.retry ? subject.retry() : showSubject(model, subject),
);
byId("print").addEventListener("click", () => print());
