// All that was measured in the audio, whether or not the model uses it.

import { byId, el, fill } from "../dom.js";
import { capitalised, measured } from "../format.js";

/** `takes` holds each recording's measures, and is falsy where the input was not audio. */
export function showMeasured(model, takes) {
  byId("measured").hidden = !takes;
  if (!takes) return;
  const title = takes.length > 1 ? `, as the mean of ${takes.length} recordings` : "";
  fill(byId("measured-title"), `What was measured${title}`);
  const entry = ({ name, label, meaning, unit }) => {
    const mean = takes.reduce((sum, take) => sum + take[name], 0) / takes.length;
    return el(
      "div",
      { title: meaning, "data-measured": name },
      el("dt.note", {}, capitalised(label)),
      el(
        "dd",
        {},
        el("strong", {}, measured(Number(mean.toPrecision(3)))),
        el("span.note", {}, ` ${unit}`),
      ),
    );
  };
  // A logarithm's own measure is listed too.
  fill(byId("measured-list"), model.task.measures.filter((each) => !each.plain_unit).map(entry));
}
