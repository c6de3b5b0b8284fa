// The result. It belongs to one subject, and goes at once when another is given.
//
// Where there is nothing to screen, a subject is `{hint}`, perhaps with `retry()`. Otherwise it is
// `{title, level, language, recordings}`, with the measures of each recording. It may also have the
// `files` that it came from, a `take` to show and play, `undoWhatIf()`, `isNew()` if it is yet to be
// counted, and `review(problems)`, which hears of each outcome, shows a refusal beside the fields at
// fault, and returns a hint if it could. While its `owner` stays the same, the result keeps its room.

import { newestOnly, screenSubject } from "../api.js";
import { byId, el, fill, pause } from "../dom.js";
import { score } from "../format.js";
import { numberOrText } from "../numbers.js";
import { showEvidence } from "./evidence.js";
import { showMeasured } from "./measured.js";
import { showCaveat } from "./notice.js";
import { showReasons } from "./reasons.js";
import { showTake } from "./take.js";
import { showThousand } from "./thousand.js";
import { callOf, showVerdict } from "./verdict.js";

const SLOW_MS = 700;

const [output, result, prevalenceBox] = ["output", "result", "prevalence"].map(byId);
const nextRequest = newestOnly();
let model, subject;
let share = ""; // the last usable prevalence; at first, the service's own default

export const prevalence = () => share;

const levelOf = ({ recordings }) => (recordings?.length > 1 ? "speaker" : "recording");
const describe = (given, { take, ...rest }) =>
  JSON.stringify([given.name, rest, take?.title, take?.key]);

export function showSubject(chosenModel, chosenSubject) {
  const isSame = subject && describe(model, subject) === describe(chosenModel, chosenSubject);
  const isAnother =
    chosenModel !== model || !subject?.recordings || chosenSubject.owner !== subject.owner;
  [model, subject] = [chosenModel, chosenSubject];
  if (isSame) return;
  if (isAnother) result.hidden = true;
  if (result.hidden) showPlaceholder("Screening…");
  fill(byId("peek"));
  screen(result);
}

/** `stale` is the part that this answer will change. It keeps its room, but is not shown. */
async function screen(stale) {
  const signal = nextRequest();
  if (!subject.recordings) return showPlaceholder(subject.hint);
  output.ariaBusy = true;
  stale.classList.add("stale");
  const slow = setTimeout(() => {
    if (signal.aborted || stale !== result) return;
    showPlaceholder(byId("key-form").hidden ? "Screening…" : "Enter the API key, at the top.");
    output.ariaBusy = true;
  }, SLOW_MS);
  try {
    const verdict = await screenSubject(model, subject, { prevalence: share }, signal);
    if (signal.aborted) return;
    subject.review?.([]);
    showResult(verdict);
  } catch ({ problems = [], message }) {
    // On the way to 0.25, "0" is refused. So a refusal waits for the next keystroke.
    await pause();
    if (signal.aborted) return;
    const hint = subject.review?.(problems);
    showPlaceholder(hint, hint ? "" : message);
  } finally {
    clearTimeout(slow);
  }
}

function showResult(verdict) {
  if (share === "") prevalenceBox.value = 100 * (share = verdict.population.prevalence);
  const inputs = new Map(model.inputs.map((input) => [input.name, input]));
  showVerdict(verdict, subject, model, inputs);
  byId("meaning").hidden = !verdict.population.thousand;
  if (verdict.population.thousand) showThousand(verdict, levelOf(subject));
  showReasons(verdict, inputs, model.stable_from);
  showMeasured(model, subject.take && subject.recordings);
  const words = `${callOf(verdict)} · score ${score(verdict.risk, verdict.threshold)}`;
  fill(
    byId("peek"),
    el(
      `a.${verdict.call}`,
      { href: "#output" },
      el("span.note.whose", {}, subject.title),
      el("strong", {}, words),
    ),
  );
  finish({ hasResult: true });
}

function showPlaceholder(hint, complaint = "") {
  fill(byId("hint"), hint);
  fill(byId("result-error"), complaint);
  fill(
    byId("peek"),
    (subject.recordings || subject.retry) && el("a", { href: "#output" }, hint ?? "No result"),
  );
  byId("retry").hidden = !complaint && !subject.retry;
  finish({ hasResult: false });
}

function finish({ hasResult }) {
  const isAboutModel = subject.isAboutModel ?? true;
  showCaveat(model, isAboutModel);
  byId("evidence").hidden = !isAboutModel;
  showTake(hasResult || !subject.recordings ? subject.take : null);
  byId(hasResult ? "verdict" : "shown").after(byId("take"));
  showEvidence(model, levelOf(subject));
  result.hidden = !hasResult && (result.hidden || subject.owner === undefined);
  result.classList.toggle("withheld", !hasResult);
  byId("placeholder").hidden = hasResult;
  for (const part of output.querySelectorAll(".stale")) part.classList.remove("stale");
  output.ariaBusy = null;
}

prevalenceBox.addEventListener("input", () => {
  const percent = numberOrText(prevalenceBox.value.replace(/%\s*$/, ""));
  const isUsable = typeof percent === "number" && percent > 0 && percent < 100;
  fill(byId("prevalence-error"), !isUsable && "Enter a percentage above 0 and below 100.");
  prevalenceBox.ariaInvalid = !isUsable;
  if (!isUsable) return;
  share = Number((percent / 100).toPrecision(12));
  screen(byId("thousand"));
});
byId("retry").addEventListener("click", () => (subject.retry ? subject.retry() : screen(result)));
byId("print").addEventListener("click", () => print());
byId("undo-what-if").addEventListener("click", () => subject.undoWhatIf?.());

// A phone shows the call first, and the rest unfolds. Paper shows it all.
const folds = [...output.querySelectorAll("details")];
let wereOpen;
for (const fold of output.querySelectorAll("details.card"))
  fold.open = matchMedia("(width >= 40rem)").matches;
addEventListener("beforeprint", () => {
  wereOpen = folds.map((fold) => fold.open);
  for (const fold of folds) fold.open = true;
});
addEventListener("afterprint", () => folds.forEach((fold, place) => (fold.open = wereOpen[place])));
// The bar that keeps the call in view would only repeat it there.
new IntersectionObserver(
  ([seen]) => byId("peek").classList.toggle("needless", seen.isIntersecting),
  {
    rootMargin: "0px 0px -120px",
  },
).observe(output);
