// A study's speakers, recordings and rejected rows: sorted, searched, and shown a page at a time.

import { byId, el, fill } from "../dom.js";
import { capitalised, score, whole } from "../format.js";
import { callBadge } from "./badge.js";

const PAGE_ROWS = 25;
const SEARCHED = ["id", "speaker", "call", "message", "column"];
const compareText = new Intl.Collator("en", { numeric: true }).compare;

const note = (text) => text && el("span.note", {}, text);
const opener = (entry, name) => (entry.subject ? el("button.name", {}, name) : name);
const warned = () => el("span.warned", { role: "img", title: "Has warnings" }, "!");

const ROW = { title: "Row", key: "row", kind: "number", cell: ({ row }) => String(row) };
const VERDICT = [
  {
    title: "Score",
    key: "risk",
    kind: "number",
    highestFirst: true,
    cell: ({ call, risk, threshold }) => call && score(risk, threshold),
  },
  {
    title: "Call",
    key: "call",
    kind: "call",
    highestFirst: true,
    cell: (entry) => (entry.call ? [callBadge(entry), entry.isWarned && warned()] : note("None")),
  },
];
const COLUMNS = {
  speakers: [
    {
      title: "Speaker",
      key: "speaker",
      kind: "text",
      cell: (entry) => [
        opener(entry, entry.speaker),
        note(entry.call ? entry.rejected > 0 && `${entry.rejected} rejected` : "All rejected"),
      ],
    },
    { title: "Used", key: "recordings", kind: "number", cell: (each) => whole(each.recordings) },
    ...VERDICT,
  ],
  recordings: [
    ROW,
    {
      title: "Recording",
      key: "id",
      kind: "text",
      cell: (entry) => [opener(entry, entry.id ?? `Row ${entry.row}`), note(entry.speaker)],
    },
    ...VERDICT,
  ],
  rejected: [
    ROW,
    {
      title: "Cause",
      key: "message",
      kind: "text",
      cell: ({ id, speaker, column, message }) => [
        message,
        note([id, speaker, column && `column ${column}`].filter(Boolean).join(" · ")),
      ],
    },
  ],
};

function sorted(entries, { key, kind }, direction) {
  const compare = kind === "number" ? (a, b) => a - b : compareText;
  const { known = [], blank = [] } = Object.groupBy(entries, (entry) =>
    (entry[key] ?? null) === null ? "blank" : "known",
  );
  return known.sort((a, b) => direction * compare(a[key], b[key])).concat(blank);
}

/** Calls `onOpen` with the entry that is chosen. Returns a function that shows a study. */
export function startList(onOpen) {
  const [table, views, search] = ["list", "views", "search"].map(byId);
  const [previous, next, jump] = ["previous-page", "next-page", "page-number"].map(byId);
  const orders = {}; // for each view, kept from one study to the next
  let study, view, ordered, matching, page, opened;

  function showView(name) {
    view = name;
    for (const button of views.children) button.ariaPressed = button.value === view;
    const heading = (column) =>
      el(`th.${column.kind}`, { scope: "col" }, el("button", { onclick: () => sortBy(column) }, column.title));
    fill(table.tHead, el("tr", {}, COLUMNS[view].map(heading)));
    order();
  }

  function sortBy(column) {
    const last = orders[view];
    orders[view] = { column, descends: last?.column === column ? !last.descends : column.highestFirst };
    order();
  }

  function order() {
    const { column, descends } = orders[view] ?? {};
    for (const [place, heading] of [...table.tHead.rows[0].cells].entries()) {
      const direction = descends ? "descending" : "ascending";
      heading.ariaSort = COLUMNS[view][place] === column ? direction : null;
    }
    ordered = column ? sorted(study[view], column, descends ? -1 : 1) : study[view];
    filter();
  }

  function filter() {
    const wanted = search.value.trim().toLowerCase();
    const matches = (entry) => SEARCHED.some((key) => entry[key]?.toLowerCase().includes(wanted));
    matching = wanted ? ordered.filter(matches) : ordered;
    showPage(0);
  }

  function showPage(number) {
    const pages = Math.max(Math.ceil(matching.length / PAGE_ROWS), 1);
    page = Math.min(Math.max(number, 0), pages - 1);
    const first = page * PAGE_ROWS;
    const entries = matching.slice(first, first + PAGE_ROWS);
    fill(table.tBodies[0], entries.map(rowOf));
    const span = `${whole(first + 1)} to ${whole(first + entries.length)} of ${whole(matching.length)}`;
    fill(byId("page-status"), entries.length ? span : "Nothing to list");
    Object.assign(jump, { value: page + 1, max: pages });
    // Not `disabled`, which would drop the keyboard's focus at the last page.
    previous.ariaDisabled = page === 0;
    next.ariaDisabled = page === pages - 1;
    previous.hidden = next.hidden = jump.hidden = pages === 1;
  }

  function turnTo(number) {
    showPage(number);
    // Beside the result the list scrolls by itself, and the page must stay where it is.
    const { scrollX, scrollY } = window;
    table.tHead.scrollIntoView({ block: "start" });
    if (getComputedStyle(byId("input")).position === "sticky") scrollTo(scrollX, scrollY);
  }

  function rowOf(entry) {
    const open = () => {
      opened = entry;
      for (const each of row.parentNode.children) each.ariaCurrent = each === row;
      onOpen(entry);
    };
    const row = el(
      entry.subject ? "tr.opens" : "tr",
      { onclick: entry.subject && open, "aria-current": entry === opened && "true" },
      COLUMNS[view].map(({ kind, cell }) => el(`td.${kind}`, {}, cell(entry))),
    );
    return row;
  }

  search.addEventListener("input", filter);
  previous.addEventListener("click", () => turnTo(page - 1));
  next.addEventListener("click", () => turnTo(page + 1));
  jump.addEventListener("change", () => turnTo(Math.round(jump.valueAsNumber || 1) - 1));

  return (shown) => {
    study = shown;
    search.value = "";
    const names = Object.keys(COLUMNS).filter((name) => study[name].length);
    const viewButton = (name) =>
      el(
        "button",
        { value: name, onclick: () => showView(name) },
        `${capitalised(name)} `,
        note(whole(study[name].length)),
      );
    fill(views, names.map(viewButton));
    showView(study.recordings.length ? names[0] : "rejected");
    table.querySelector(".opens")?.click();
  };
}
