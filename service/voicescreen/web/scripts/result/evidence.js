// What the model measured on speakers that it had never heard.

import { cardAddress } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { counted, fixed, wholePercent } from "../format.js";

function figure(name, { value, low, high }, write, meaning) {
  return el(
    "div",
    {},
    el("dt", {}, name),
    el(
      "dd",
      {},
      el("strong", { id: name.toLowerCase() }, write(value)),
      el("span.note", {}, ` ${write(low)} to ${write(high)}`),
    ),
    el("dd.note", {}, meaning),
  );
}

export function showEvidence(model, subjectLevel) {
  // Whether a model beats chance is judged on speakers.
  const level = model.makes_calls ? subjectLevel : "speaker";
  const { sensitivity, specificity, auc, tested_on: testedOn } = model.most_external[level];
  const { patients, healthy } = model.adaptation ?? model.evidence;
  const { calibration_slope: slope, calibration_intercept: intercept } =
    model.evidence?.[level] ?? {};
  const spared = `of voices without it are ${sensitivity ? "cleared" : "not referred"}`;
  fill(
    byId("figures"),
    model.makes_calls && [
      sensitivity &&
        figure("Sensitivity", sensitivity, wholePercent, "of voices with Parkinson’s are referred"),
      figure("Specificity", specificity, wholePercent, spared),
    ],
    auc && figure("AUC", auc, (value) => fixed(value, 2), "how well the score tells voices apart"),
  );
  fill(
    byId("provenance"),
    `Measured for each ${patients ? level : "recording"}, on ${testedOn}: ${counted(patients, "patient")} `,
    `and ${counted(healthy, "healthy speaker")}. Ranges are 95% intervals. `,
    slope &&
      `Calibration slope ${fixed(slope.value, 2)} and intercept ${fixed(intercept.value, 2)}, ` +
        "where 1 and 0 are ideal. ",
    `Model ${model.name}, version ${model.version}.`,
  );
  byId("card-link").href = cardAddress(model);
}
