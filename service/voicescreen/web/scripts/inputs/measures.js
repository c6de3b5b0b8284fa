// The form of measures, built from a model's description. Every edit is screened at once.

import { newestOnly, readPasted } from "../api.js";
import { byId, el, fill, pause } from "../dom.js";
import { capitalised, counted, labelOf } from "../format.js";
import { numberOrText } from "../numbers.js";
import { fieldMessage } from "../words.js";
import { measureField } from "./field.js";

const EMPTY = "Load an example, or type or paste one recording’s measures.";
const LOOKS_LIKE_A_ROW = /^[{[]|[\n\t]/;

/** Each model keeps a form of its own: measures that share a name differ between models. */
function formFor(model, onEdit) {
  const fields = model.inputs.map((input, place) => measureField(input, place, onEdit));
  return {
    fields,
    elements: layOut(fields),
    attempted: new Set(), // an empty field is an error only once the user has had a go at it
    id: "",
    owner: "", // whose these values are. Another id is the next person's, unless the user says not
    origin: null, // what an example or a pasted row calls itself
    isExample: false,
  };
}

export function startMeasures({ present }) {
  const [pasteBox, pasteError, idBox] = ["paste", "paste-error", "recording-id"].map(byId);
  const nextPaste = newestOnly();
  const forms = new Map();
  let model, form;

  const filled = () => form.fields.filter((field) => field.box.value.trim());

  function screen({ goToFault = false } = {}) {
    if (!filled().length && !goToFault) {
      markFields([]);
      return present({ hint: EMPTY });
    }
    if (form.owner && form.id && form.id !== form.owner) {
      return present({
        hint: `These measures belong to ${form.owner}. Paste those of ${form.id}, or press Clear.`,
        retryLabel: `No, they belong to ${form.id}`,
        retry() {
          form.owner = form.id;
          screen();
        },
      });
    }
    const names = [form.id.trim(), !(form.isExample && form.id) && form.origin];
    const values = filled().map(({ input, box }) => [input.name, numberOrText(box.value)]);
    present({
      title: [...new Set(names.filter(Boolean))].join(" · ") || "Entered measures",
      level: "recording",
      recordings: [Object.fromEntries(values)],
      review(problems) {
        const hint = markFields(problems);
        if (goToFault) byId("fields").querySelector("[aria-invalid=true]")?.focus();
        goToFault = false;
        return hint;
      },
    });
  }

  /** Puts each problem beside its field, and returns what to say in place of a result. */
  function markFields(problems) {
    const marked = [];
    let awaited = 0;
    for (const field of form.fields) {
      const own = problems.filter(({ loc }) => loc[0] === "body" && loc[1] === field.input.name);
      const shown = own.filter(({ type }) => type !== "missing" || form.attempted.has(field));
      fill(field.message, shown.map((each) => fieldMessage(each, field.input, model.inputs)).join(" "));
      field.box.ariaInvalid = shown.length > 0;
      if (shown.length) field.box.closest("details")?.setAttribute("open", "");
      if (shown.length) marked.push(labelOf(field.input));
      else if (own.length) awaited += 1;
    }
    if (marked.length > 1) return `Mend the ${marked.length} marked fields, from “${marked[0]}” on.`;
    if (marked.length) return `Mend the marked field, “${marked[0]}”.`;
    return awaited ? `${counted(awaited, "measure")} to go.` : null;
  }

  function load(measures, { id = "", origin = null, isExample = false } = {}) {
    const given = new Map(Object.entries(measures));
    for (const field of form.fields) field.set(given.get(field.input.name));
    const attempted = new Set(given.size ? form.fields : []);
    Object.assign(form, { id, owner: given.size ? id : "", origin, isExample, attempted });
    idBox.value = id;
    screen();
  }

  function dropPaste() {
    nextPaste();
    pasteBox.value = "";
    fill(pasteError);
  }

  /** The last result goes at once. Its values stay until this text has been read. */
  async function paste({ isTyping = false } = {}) {
    const signal = nextPaste();
    fill(pasteError);
    if (!pasteBox.value.trim()) return screen();
    if (filled().length) form.owner ||= "the last person";
    present({ hint: "Reading…" });
    try {
      if (isTyping) await pause(signal);
      const { id, measures } = await readPasted(model, pasteBox.value, signal);
      dropPaste();
      const typed = form.id === form.owner ? "" : form.id;
      load(measures, { id: typed || (id ?? ""), origin: typed ? id : null });
    } catch ({ message, isAboutInput }) {
      if (signal.aborted) return;
      fill(pasteError, message);
      present({ hint: "The pasted text could not be read. See the message beside it.", retry: !isAboutInput && paste });
    }
  }

  function onPaste(event) {
    const text = event.clipboardData.getData("text");
    if (event.target !== pasteBox && !LOOKS_LIKE_A_ROW.test(text.trim())) return;
    event.preventDefault();
    pasteBox.value = text;
    pasteBox.focus();
    paste();
  }

  function onEdit(field) {
    dropPaste();
    form.attempted.add(field);
    if (form.isExample) Object.assign(form, { origin: null, isExample: false });
    form.owner = filled().length ? form.owner || form.id : "";
    screen();
  }

  function use(chosen) {
    model = chosen;
    if (!forms.has(model)) forms.set(model, formFor(model, onEdit));
    form = forms.get(model);
    idBox.value = form.id;
    fill(byId("fields"), form.elements);
    fill(
      byId("examples"),
      Object.entries(model.examples).map(([name, measures]) => {
        const onclick = () => {
          dropPaste();
          load(measures, { origin: `A made-up ${name} voice`, isExample: true });
        };
        return el("button", { type: "button", onclick }, capitalised(name));
      }),
    );
    dropPaste();
    screen();
  }

  idBox.addEventListener("input", () => {
    form.id = idBox.value;
    if (!pasteBox.value.trim()) screen();
  });
  idBox.addEventListener("change", () => {
    if (filled().length && !form.isExample) form.owner ||= form.id;
  });
  pasteBox.addEventListener("input", () => paste({ isTyping: true }));
  byId("measures-form").addEventListener("paste", onPaste);
  byId("clear-measures").addEventListener("click", () => {
    dropPaste();
    load({}, { id: form.owner && form.id !== form.owner ? form.id : "" });
  });
  byId("measures-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (pasteBox.value.trim()) return paste();
    form.attempted = new Set(form.fields);
    screen({ goToFault: true });
  });
  return { use };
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
