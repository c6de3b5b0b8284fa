// What the call and the score mean among 1,000 people, at a given prevalence.

import { byId, el, fill, svg } from "../dom.js";
import { measured, percent, whole } from "../format.js";

const PEOPLE = 1000;
const DOTS_DOWN = 20;

function groupsOf(people) {
  // A plain 0 would say that it never happens.
  const group = (kind, count, words) => ({
    kind,
    count,
    words,
    figure: count ? whole(count) : "<1",
  });
  return [
    group("found", people.found, "with Parkinson’s, referred"),
    group("missed", people.missed, "with Parkinson’s, missed"),
    group("false-alarm", people.false_alarms, "without it, referred anyway"),
    group("cleared", people.cleared, "without it, cleared"),
  ];
}

function dots(groups) {
  let person = 0;
  const dot = () => `M${Math.floor(person / DOTS_DOWN) + 0.5} ${(person++ % DOTS_DOWN) + 0.5}h0`;
  return svg(
    "svg",
    { viewBox: `0 0 ${PEOPLE / DOTS_DOWN} ${DOTS_DOWN}`, "aria-hidden": "true" },
    groups.map(({ kind, count }) =>
      svg("path", { class: kind, d: Array.from({ length: count }, dot).join("") }),
    ),
  );
}

function outOfThousand(share) {
  const count = Math.round(PEOPLE * share);
  if (count === PEOPLE) return "more than 999";
  return count ? `about ${count}` : "fewer than 1";
}

export function showThousand({ call, population }, level) {
  const groups = groupsOf(population.thousand);
  const how = level === "speaker" ? "their recordings together" : "one recording each";
  const strong = (id, text) => el("strong", { id }, text);
  const between = (ends) => ` (${ends.map(percent).join(" to ")})`;
  const ofTheCall =
    call === "refer"
      ? [
          "Of all who are referred, ",
          strong("ppv", percent(population.ppv)),
          ` have it${between(population.ppv_interval)}.`,
        ]
      : [
          "Of all who are cleared, ",
          strong("npv", percent(population.npv)),
          ` do not have it${between(population.npv_interval)}.`,
        ];
  fill(
    byId("thousand"),
    el(
      "p.lead",
      {},
      `Where ${measured(100 * population.prevalence)}% of people have Parkinson’s, `,
      strong("population-risk", `${outOfThousand(population.risk)} in 1,000`),
      " with this score have it. ",
      el("span", {}, ofTheCall),
    ),
    dots(groups),
    el(
      "div",
      {},
      el("h3", {}, `If 1,000 people were screened by ${how}`),
      el(
        "ul",
        {},
        groups.map(({ kind, figure, words }) =>
          el(`li.${kind}`, {}, el("i"), el("strong", {}, figure), ` ${words}`),
        ),
      ),
    ),
  );
}
