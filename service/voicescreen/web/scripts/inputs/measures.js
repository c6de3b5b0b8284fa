// The form of measures, built from a model's description. Every edit is screened at once.

import { newestOnly, screenMeasures } from "../api.js";
import { byId, el, fill } from "../dom.js";
import { capitalised, counted } from "../format.js";
import { numberOrText } from "../numbers.js";
import { measureField } from "./field.js";
import { looksLikeRecord, readPasted } from "./paste.js";
import { measuresOf } from "./subjects.js";

const EMPTY = "Load an example, or type or paste one recording’s measures.";
// Faults of a pasted record as a whole, which the form could not show once it was filled.
const NOT_FOR_THE_FORM = ["wrong_extractor", "ambiguous"];

export function startMeasures({ present }) {
  const [form, pasteBox, pasteError] = ["measures-form", "paste", "paste-error"].map(byId);
  const identifier = { box: byId("recording-id"), message: byId("recording-id-error") };
  const nextPaste = newestOnly();
  let model;
  let fields = new Map();
  // An empty field is an error only once the user has had a go at it.
  let attempted = new Set();

  function screen({ goToFault = false } = {}) {
    nextPaste();
    const filled = [...fields].filter(([, field]) => field.box.value.trim());
    if (!filled.length && !goToFault) {
      markFields([]);
      return present({ hint: EMPTY });
    }
    const id = identifier.box.value.trim();
    const values = filled.map(([name, field]) => [name, numberOrText(field.box.value)]);
    present({
      title: id || "Entered measures",
      measures: { id, ...Object.fromEntries(values) },
      review(problems) {
        const hint = markFields(problems);
        if (goToFault) form.querySelector("[aria-invalid=true]")?.focus();
        goToFault = false;
        return hint;
      },
    });
  }

  /** Puts each problem beside its field, and returns what to say in place of a result. */
  function markFields(problems) {
    const marked = [];
    let awaited = 0;
    for (const [name, field] of [...fields, ["id", identifier]]) {
      const own = problems.filter(({ loc }) => loc[0] === "body" && loc[1] === name);
      const shown = own.filter(({ type }) => type !== "missing" || attempted.has(field));
      fill(field.message, shown.map(({ msg }) => msg).join(" "));
      field.box.ariaInvalid = shown.length > 0;
      if (shown.length) field.box.closest("details")?.setAttribute("open", "");
      if (shown.length) marked.push(name);
      else if (own.length) awaited += 1;
    }
    if (marked.length > 1) return `Mend the ${marked.length} marked fields, from ${marked[0]} on.`;
    if (marked.length) return `Mend the marked field, ${marked[0]}.`;
    return awaited ? `${counted(awaited, "measure")} to go.` : null;
  }

  function load(record) {
    const given = new Map(Object.entries(record));
    const text = (value = "") => (typeof value === "string" ? value : JSON.stringify(value));
    for (const [name, field] of fields) field.set(text(given.get(name)));
    identifier.box.value = text(given.get("id") ?? "");
    attempted = new Set(given.size ? fields.values() : []);
    pasteBox.value = "";
    fill(pasteError);
    screen();
  }

  async function paste(text) {
    const signal = nextPaste();
    fill(pasteError);
    if (!text.trim()) return;
    let record;
    try {
      record = readPasted(text);
      // The service knows each measure's other spellings, and answers under the model's own.
      const verdict = await screenMeasures(
        model,
        { measures: record },
        { explain: "shap" },
        signal,
      );
      if (!signal.aborted) load({ ...record, id: verdict.id, ...measuresOf(verdict) });
    } catch (error) {
      if (signal.aborted) return;
      if (error.problems && formCanShow(error.problems, record, model)) load(record);
      else fill(pasteError, firstFew(error));
    }
  }

  function use(chosen) {
    model = chosen;
    const before = fields;
    const onEdit = (field) => {
      attempted.add(field);
      screen();
    };
    fields = new Map(
      model.inputs.map((each, place) => [each.name, measureField(each, place, onEdit)]),
    );
    for (const [name, field] of fields) field.set(before.get(name)?.box.value);
    attempted = new Set();
    fill(byId("fields"), layOut([...fields.values()]));
    fill(
      byId("examples"),
      Object.entries(model.examples).map(([name, measures]) => {
        const onclick = () => load({ ...measures, id: `Made-up ${name} voice` });
        return el("button", { type: "button", onclick }, capitalised(name));
      }),
    );
    screen();
  }

  identifier.box.addEventListener("input", () => screen());
  pasteBox.addEventListener("input", () => paste(pasteBox.value));
  byId("clear-measures").addEventListener("click", () => load({}));
  byId("fields").addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text");
    if (!looksLikeRecord(text)) return;
    event.preventDefault();
    pasteBox.value = text;
    pasteBox.focus();
    paste(text);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempted = new Set(fields.values());
    screen({ goToFault: true });
  });
  return { use };
}

/** Whether a refused record, put into the form, would lose no value and hide no fault. */
function formCanShow(problems, record, { inputs }) {
  const names = inputs.filter((input) => input.required).map((input) => input.name);
  const missing = problems.filter(({ type }) => type === "missing").map(({ loc }) => loc[1]);
  return (
    problems.every(({ type, loc }) => loc[1] && !NOT_FOR_THE_FORM.includes(type)) &&
    names.some((name) => name in record) &&
    names.every((name) => name in record || missing.includes(name))
  );
}

function firstFew({ problems = [], message }) {
  if (problems.length <= 3) return message;
  return `${problems[0].msg} ${problems.length - 1} more measures are at fault.`;
}

function layOut(fields) {
  const used = fields.filter(({ input }) => input.required);
  const unused = fields.filter(({ input }) => !input.required);
  const sizes = Map.groupBy(used, ({ input }) => input.family);
  // A clinic's own measure with no relatives is a family of one, which needs no heading.
  const families = Map.groupBy(used, ({ input }) => {
    if (input.meaning) return capitalised(input.family);
    return sizes.get(input.family).length > 1 ? input.family : "Other measures";
  });
  const elements = (members) => members.map((field) => field.element);
  return [
    ...[...families].map(([family, members]) =>
      el("fieldset", {}, el("legend", {}, family), elements(members)),
    ),
    unused.length > 0 &&
      el(
        "details",
        {},
        el("summary", {}, `${counted(unused.length, "optional measure")}, checked but not used`),
        elements(unused),
      ),
  ];
}
