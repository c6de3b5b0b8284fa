// What the model measured on speakers that it had never heard.

import { cardAddress } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { counted, fixed, wholePercent } from "../format.js";

export function showEvidence(model, level) {
  const { patients, healthy, [level]: performance } = model.evidence;
  const figure = (name, write, meaning) => {
    const { value, low, high } = performance[name.toLowerCase()];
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
  fill(
    byId("figures"),
    figure("Sensitivity", wholePercent, "of voices with Parkinson’s are referred"),
    figure("Specificity", wholePercent, "of voices without it are cleared"),
    figure("AUC", (value) => fixed(value, 2), "how well the score tells them apart"),
  );
  fill(
    byId("provenance"),
    `Measured for each ${level}, on speakers held out from fitting: ${counted(patients, "patient")} `,
    `and ${counted(healthy, "healthy speaker")}. Ranges are 95% intervals. `,
    `Model ${model.name}, version ${model.version}.`,
  );
  byId("card-link").href = cardAddress(model);
}
