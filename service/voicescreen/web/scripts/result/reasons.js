// The SHAP waterfall and the LIME weights, as tables whose cells hold the bars.

import { byId, el, fill } from "../dom.js";
import {
  counted,
  fixed,
  labelOf,
  plain,
  score,
  shortUnit,
  signed,
  wholePercent,
} from "../format.js";

const STRONGEST_SHOWN = 8;
const FAMILIES_SHOWN = 6;

const toggle = byId("show-all");
let showsAll = false;
let shown;

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** Enough decimals to give the largest effect two digits. */
function placesFor(steps) {
  const largest = Math.max(...steps.map((step) => Math.abs(step.effect)));
  return largest ? Math.min(Math.max(1 - Math.floor(Math.log10(largest)), 2), 4) : 2;
}

export function showReasons(verdict, inputs, stableFrom) {
  shown = { verdict, inputs, stableFrom };
  draw(showsAll);
}

function draw(all) {
  const { verdict, inputs, stableFrom } = shown;
  const { contributions } = verdict.shap;
  const isShort = contributions.length <= STRONGEST_SHOWN + 1;
  const limit = all || isShort ? Infinity : STRONGEST_SHOWN;
  const stabilities = new Map(contributions.map((each) => [each.feature, each.stability]));
  const describe = (feature) => ({
    feature,
    label: labelOf(inputs.get(feature)),
    unit: shortUnit(inputs.get(feature)),
    write: (value) => plain(inputs.get(feature), value),
    bands: inputs.get(feature).bands,
    stability: stabilities.get(feature),
    isUnstable: stabilities.get(feature) < stableFrom,
  });
  fill(byId("shap"), waterfall(verdict, describe, limit));
  fill(byId("lime"), weights(verdict.lime, describe, limit));
  fill(
    byId("stability"),
    `Unstable: the measure pushes this way in under ${wholePercent(stableFrom)} of refits on `,
    "reweighted speakers, so do not lean on it.",
  );
  toggle.hidden = isShort;
  fill(toggle, all ? "Show the strongest" : `Show all ${contributions.length}`);
}

function withRestSummed(steps, limit) {
  const rest = steps.slice(limit);
  if (!rest.length) return steps;
  const effect = sum(rest.map((step) => step.effect));
  const label = counted(rest.length, "other measure");
  return [...steps.slice(0, limit), { label, detail: "summed", effect }];
}

function waterfall({ shap, risk, threshold }, describe, limit) {
  const measures = shap.contributions.map(({ feature, value, contribution }) => {
    const about = describe(feature);
    return { ...about, detail: `${about.write(value)} ${about.unit}`, effect: contribution };
  });
  let total = shap.base_value;
  const steps = withRestSummed(measures, limit).map((step) => ({
    ...step,
    from: total,
    to: (total += step.effect),
  }));
  const line = Math.log(threshold / (1 - threshold));
  const stops = [shap.base_value, ...steps.map((step) => step.to)];
  // Making room for a distant threshold would shrink every bar.
  const isLineNear = Math.abs(scaleOver(stops)(line) - 0.5) < 0.9;
  const along = scaleOver(isLineNear ? [...stops, line] : stops);
  const places = placesFor(steps);
  const mark = (at) => el("i.mark", { style: { "--at": along(at) } });
  const landmark = (label, detail, at) =>
    row("tr.landmark", {}, label, detail, mark(at), fixed(at, places));
  const families = Object.entries(shap.families).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const family = ([name, effect]) => `${name}\u00a0${signed(effect, places)}`;
  return [
    chart("SHAP", "steps to the score, in log-odds", isLineNear ? along(line) : null, [
      landmark("An average voice", "in training", shap.base_value),
      ...steps.map((step) => barRow(step, along, places)),
      landmark("This voice", `score ${score(risk, threshold)}`, total),
    ]),
    el(
      "p.note",
      {},
      `In log-odds, the threshold is ${fixed(line, places)}${isLineNear ? ", the dashed line" : ""}.`,
      families.length < measures.length &&
        ` By family: ${families.slice(0, FAMILIES_SHOWN).map(family).join(", ")}` +
          (families.length > FAMILIES_SHOWN ? ", …" : "."),
    ),
  ];
}

function weights(lime, describe, limit) {
  const measures = lime.weights.map(({ feature, condition, weight }) => {
    const about = describe(feature);
    return { ...about, detail: `${band(about, condition)} ${about.unit}`, effect: weight };
  });
  // As many rows as the waterfall has steps. A sum of the rest would only dwarf them.
  const steps = measures.slice(0, limit + 1).map((step) => ({ ...step, from: 0, to: step.effect }));
  const along = scaleOver([0, ...steps.map((step) => step.to)]);
  const places = placesFor(steps);
  const rows = steps.map((step) => barRow(step, along, places));
  return [
    chart("LIME", "change in the score for each band", along(0), rows),
    el(
      "p.note",
      {},
      steps.length < measures.length && `The strongest ${steps.length} of ${measures.length}. `,
      `All the bands together explain ${wholePercent(lime.r2)} of how the score varies among similar voices `,
      "(R²). The lower that is, the rougher this view.",
    ),
  ];
}

function band({ bands, write }, condition) {
  const { lower, upper } = bands.find((each) => each.condition === condition);
  if (lower === null) return `up to ${write(upper)}`;
  return upper === null ? `above ${write(lower)}` : `${write(lower)} to ${write(upper)}`;
}

function scaleOver(values) {
  const [lowest, highest] = [Math.min(...values), Math.max(...values)];
  return (value) => (value - lowest) / (highest - lowest || Number.EPSILON);
}

function barRow(
  { feature, label, detail, effect, stability, isUnstable, from, to },
  along,
  places,
) {
  const style = { "--from": along(Math.min(from, to)), "--to": along(Math.max(from, to)) };
  const bar = el(`i.bar.${effect < 0 ? "lowers" : "raises"}`, { style });
  const attributes = {
    "data-feature": feature,
    title: feature && `${label} pushes the same way in ${wholePercent(stability)} of refits`,
  };
  const words = isUnstable ? `${detail.trim()} · unstable` : detail;
  return row(
    isUnstable ? "tr.unstable" : "tr",
    attributes,
    label,
    words,
    bar,
    signed(effect, places),
  );
}

function row(selector, attributes, label, detail, shape, figure) {
  return el(
    selector,
    attributes,
    el("th", { scope: "row" }, el("span", {}, label), " ", el("span.note", {}, detail)),
    el("td.plot", {}, shape),
    el("td.number", {}, figure),
  );
}

function chart(method, meaning, line, rows) {
  const caption = el("caption", {}, el("strong", {}, method), " ", el("span.note", {}, meaning));
  const table = line === null ? "table.chart" : "table.chart.ruled";
  return el(table, { style: { "--line": line } }, caption, el("tbody", {}, rows));
}

toggle.addEventListener("click", () => draw((showsAll = !showsAll)));
// One sheet has room for the strongest only.
addEventListener("beforeprint", () => shown && draw(false));
addEventListener("afterprint", () => shown && draw(showsAll));
