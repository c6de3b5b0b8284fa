// The call, the score against its threshold, and the warnings.

import { byId, el, fill } from "../dom.js";
import { counted, labelOf, plain, plainRange, score, shortUnit, wholePercent } from "../format.js";
import { nextStep, rangeWarning } from "../words.js";

const CALLS = {
  refer: "Refer for follow-up",
  clear: "No follow-up indicated",
  inconclusive: "Inconclusive",
};

export const callOf = ({ call, borderline }) => CALLS[call] + (borderline ? " (borderline)" : "");

const REASONS_SHOWN = 3;
const WARNINGS_IN_FULL = 2;

export function showVerdict(verdict, subject, model, inputs) {
  byId("verdict").dataset.call = verdict.call;
  fill(byId("subject"), subject.title);
  fill(byId("origin"), origin(subject, verdict.model));
  fill(byId("call"), callOf(verdict));
  byId("what-if").hidden = !subject.undoWhatIf;
  const isOneTake = subject.recordings.length === 1;
  const next =
    subject.hasOtherTakes && "This is one take alone. Act on the call for the takes together.";
  fill(byId("next"), next || nextStep(verdict, isOneTake));
  fill(byId("because"), because(verdict, inputs, model.stable_from));
  fill(byId("gauge"), gauge(verdict));
  fill(
    byId("not-a-chance"),
    el("strong", {}, "The score is not this person’s chance of having Parkinson’s. "),
    `It is scaled to a study in which ${wholePercent(verdict.model.prevalence)} had the disease. `,
    model.notice_parts.general,
  );
  const outside = verdict.warnings.map(({ feature }) => inputs.get(feature));
  showWarnings(outside, subject.level === "speaker");
}

/** The stable measures that push most toward the call or, without one, either way. */
function because({ call, shap }, inputs, stableFrom) {
  const toward = { refer: 1, clear: -1, inconclusive: 0 }[call];
  const reasons = shap.contributions.filter(
    (each) => each.stability >= stableFrom && toward * each.contribution >= 0,
  );
  if (!reasons.length) return el("li", {}, "No stable measure accounts for this score.");
  return reasons.slice(0, REASONS_SHOWN).map(({ feature, value, contribution }) => {
    const input = inputs.get(feature);
    return el(
      `li.${contribution < 0 ? "lowers" : "raises"}`,
      { "data-feature": feature },
      el("strong", {}, `${labelOf(input)}: ${plain(input, value)} ${shortUnit(input)} `),
      el(
        "span.note",
        {},
        input.healthy && `Healthy: ${plainRange(input, input.healthy).trim()}. `,
        `It ${contribution < 0 ? "lowers" : "raises"} the score.`,
      ),
    );
  });
}

/** What a printed sheet needs in order to stand alone. */
function origin({ files }, { name, version }) {
  const when = new Date().toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" });
  const from = files ? files.join(", ") : "measures entered on the page";
  return `From ${from}. Screened on ${when} by the model ${name}, version ${version}.`;
}

function gauge(verdict) {
  const {
    risk,
    risk_interval: [low, high],
    retake_interval: retake,
    threshold,
  } = verdict;
  const lower = verdict.healthy_percentile;
  const style = { "--risk": risk, "--low": low, "--high": high, "--threshold": threshold };
  const interval = `95% interval ${score(low, threshold)} to ${score(high, threshold)}`;
  const makesCalls = [null, "no_patients_tested"].includes(verdict.no_call_reason);
  return [
    el(
      "p.reading",
      {},
      el("span.note", {}, "Risk score"),
      el("strong", { id: "risk" }, score(risk, threshold)),
      el("span.note", { id: "interval" }, interval),
    ),
    el(
      "div.scale",
      { style },
      retake && el("i.retake", { style: { "--low": retake[0], "--high": retake[1] } }),
      el("i.interval"),
      el("i.point"),
      makesCalls && el("i.threshold"),
    ),
    el(
      "p.ticks.note",
      { style },
      el("span", { "aria-hidden": "true" }, "0"),
      makesCalls && el("span", { id: "threshold" }, `Refer from ${score(threshold, risk)}`),
      el("span", { "aria-hidden": "true" }, "1"),
    ),
    retake &&
      el(
        "p.note",
        { id: "retake" },
        `Another take would score ${retake.map((end) => score(end, threshold)).join(" to ")}.`,
      ),
    lower !== null &&
      el(
        "p.note",
        { id: "percentile" },
        `${wholePercent(lower / 100)} of the model’s healthy speakers score lower.`,
      ),
  ];
}

function showWarnings(warnings, isSpeaker) {
  const item = (input) => el("li", {}, rangeWarning(input, isSpeaker));
  const rest = warnings.slice(WARNINGS_IN_FULL);
  const names = rest.map(labelOf).join(", ");
  const summary = el(
    "summary",
    {},
    el("span", {}, `${counted(rest.length, "more warning")}: ${names}`),
  );
  fill(
    byId("warnings"),
    warnings.slice(0, WARNINGS_IN_FULL).map(item),
    rest.length > 0 && el("li", {}, el("details", {}, summary, el("ul", {}, rest.map(item)))),
  );
}
