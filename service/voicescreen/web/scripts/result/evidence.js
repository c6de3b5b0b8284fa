// What the model measured on speakers that it had never heard.

import { cardAddress } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { counted, fixed, wholePercent } from "../format.js";

export function showEvidence(model, level) {
  const { patients, healthy, held_out_sites: sites, [level]: performance } = model.evidence;
  const figure = (name, { value, low, high }, write, meaning) => {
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
  };
  const auc = (estimate) =>
    figure("AUC", estimate, (value) => fixed(value, 2), "how well the score tells voices apart");
  let heldOut = `for each ${level}, on speakers`;
  if (model.makes_calls) {
    const { sensitivity, specificity } = performance;
    fill(
      byId("figures"),
      figure("Sensitivity", sensitivity, wholePercent, "of voices with Parkinson’s are referred"),
      figure("Specificity", specificity, wholePercent, "of voices without it are cleared"),
      auc(performance.auc),
    );
  } else {
    fill(byId("figures"), auc(model.external_auc));
    heldOut = `for each speaker, ${sites.length ? "at sites" : "on speakers"}`;
  }
  fill(
    byId("provenance"),
    `Measured ${heldOut} held out from fitting: ${counted(patients, "patient")} `,
    `and ${counted(healthy, "healthy speaker")}. Ranges are 95% intervals. `,
    `Model ${model.name}, version ${model.version}.`,
  );
  byId("card-link").href = cardAddress(model);
}
