// The form of measures, drawn from the entry on screen. Every edit is screened at once.

import { newestOnly, readPasted } from "../api.js";
import { byId, el, fill, pause } from "../dom.js";
import { capitalised, counted, labelOf } from "../format.js";
import { numberOrText } from "../numbers.js";
import { addPerson, once, removedList } from "../people/controls.js";
import { button, form as formView, h, labelled, options, render } from "../view.js";
import { fieldMessage } from "../words.js";
import {
  addDraft,
  addEntry,
  blankEntry,
  book,
  entryNamed,
  formOf,
  hasValues,
  ownEntries,
  rename,
} from "./entries.js";
import { measureField } from "./field.js";

const EMPTY = "Load an example, or type or paste one recording’s measures.";
const LOOKS_LIKE_A_ROW = /^[{[]|[\n\t]/;
const ONE_LINE_OF_CELLS = /^[^{[\n][^\n]*$/;

function peopleView(change) {
  const { current, entries } = book;
  const listed = entries.filter((each) => !each.isRemoved).map(({ key, id }) => [key, id]);
  const choose = (event) => change(() => (book.current = entries[event.target.value]));
  const setRemoved = (entry, isRemoved) =>
    change(() => {
      entry.isRemoved = isRemoved;
      book.current = isRemoved ? null : entry;
    });
  const add = () => book.draft.trim() && change(addDraft);
  return [
    addPerson({
      id: "recording-id",
      draft: book.draft,
      error: book.error,
      onDraft: (draft) => (book.draft = draft),
      onAdd: add,
      onLeave: add,
    }),
    listed.length > 0 &&
      labelled(
        "Person",
        h(
          "select",
          { id: "entry", onChange: choose },
          options([...(current ? [] : [["", "Choose…"]]), ...listed], current?.key ?? ""),
        ),
      ),
    current &&
      !current.isExample &&
      h(
        "details",
        { key: current.key },
        h("summary.note", {}, "Rename or remove"),
        formView(
          "form.add-person",
          { onDone: ({ id }) => change(() => rename(current, id.trim())) },
          h("input", {
            name: "id",
            required: true,
            "aria-label": `The right id for ${current.id}`,
          }),
          h("button", {}, "Rename"),
          button(
            "button.quiet",
            "Remove",
            once(() => setRemoved(current, true)),
          ),
        ),
      ),
    removedList(
      entries
        .filter((each) => each.isRemoved)
        .map((each) => ({ key: each.key, name: each.id, restore: () => setRemoved(each, false) })),
    ),
  ];
}

export function startMeasures({ present }) {
  const [pasteBox, pasteError] = ["paste", "paste-error"].map(byId);
  const nextPaste = newestOnly();
  let model, fields;
  let pasting = null; // what stands in place of a result while text is being read

  /** Every change goes through here, and ends a paste that is under way. */
  function change(action) {
    nextPaste();
    pasteBox.value = "";
    fill(pasteError);
    pasting = null;
    action();
    draw();
  }

  function draw({ goToFault = false } = {}) {
    const entry = book.current;
    const form = formOf(entry, model);
    const shown = { ...form.values, ...form.whatIf };
    render(peopleView(change), byId("entries"));
    for (const field of fields)
      field.show(shown[field.input.name] ?? "", field.input.name in form.whatIf);
    const filled = Object.entries(shown).filter(([, text]) => text.trim());
    if (pasting || (!filled.length && !goToFault)) {
      markFields(form, []);
      return present(pasting ?? { hint: EMPTY });
    }
    const changed = Object.keys(form.whatIf).length;
    const isNew = Boolean(entry) && !entry.isExample && !changed && !form.isCounted;
    present({
      owner: entry?.key,
      title: changed
        ? `What if: ${entry.id}, with ${counted(changed, "measure")} changed`
        : entry?.id,
      level: "recording",
      recordings: [Object.fromEntries(filled.map(([name, text]) => [name, numberOrText(text)]))],
      isAskedFor: goToFault && Date.now(),
      isNew: () => isNew && !form.isCounted,
      undoWhatIf: changed > 0 && (() => change(() => (form.whatIf = {}))),
      review(problems) {
        form.isCounted ||= isNew && !problems.length;
        const hint = markFields(form, problems);
        if (goToFault) byId("fields").querySelector("[aria-invalid=true]")?.focus();
        goToFault = false;
        return hint;
      },
    });
  }

  /** Puts each problem beside its field, and returns what to say in place of a result. */
  function markFields(form, problems) {
    const marked = [];
    let awaited = 0;
    for (const field of fields) {
      const own = problems.filter(({ loc }) => loc[0] === "body" && loc[1] === field.input.name);
      const shown = own.filter(
        ({ type }) => type !== "missing" || form.attempted.has(field.input.name),
      );
      fill(
        field.message,
        shown.map((each) => fieldMessage(each, field.input, model.inputs)).join(" "),
      );
      field.box.ariaInvalid = shown.length > 0;
      if (shown.length) field.box.closest("details")?.setAttribute("open", "");
      if (shown.length) marked.push(labelOf(field.input));
      else if (own.length) awaited += 1;
    }
    if (marked.length > 1)
      return `Mend the ${marked.length} marked fields, from “${marked[0]}” on.`;
    if (marked.length) return `Mend the marked field, “${marked[0]}”.`;
    return awaited ? `${counted(awaited, "measure")} to go.` : null;
  }

  function load(entry, measures) {
    const values = Object.fromEntries(
      Object.entries(measures).map(([name, value]) => [name, String(value)]),
    );
    Object.assign(formOf(entry, model), {
      values,
      whatIf: {},
      attempted: new Set(model.inputs.map(({ name }) => name)),
    });
    book.current = entry;
  }

  /** The text gets an entry of its own at once, so that a refusal leaves nobody else on screen. */
  async function paste({ isTyping = false } = {}) {
    const signal = nextPaste();
    if (!pasteBox.value.trim()) return change(() => {});
    fill(pasteError);
    const blank = blankEntry();
    pasting = { hint: "Reading…" };
    draw();
    try {
      if (isTyping) await pause(signal);
      const { id, measures } = await readPasted(model, pasteBox.value, signal);
      signal.throwIfAborted();
      change(() => load(entryNamed(id, blank), measures));
    } catch ({ message, isAboutInput }) {
      if (signal.aborted) return;
      fill(pasteError, message);
      pasting = {
        hint: "The pasted text could not be read. See the message beside it.",
        retry: !isAboutInput && paste,
      };
      draw();
    }
  }

  function onPaste(event) {
    const text = event.clipboardData.getData("text");
    if (event.target !== pasteBox && !LOOKS_LIKE_A_ROW.test(text.trim())) return;
    event.preventDefault();
    pasteBox.focus(); // which adds the person whose id has just been typed
    const lines = [pasteBox.value, text].map((each) => each.replace(/\r?\n$/, ""));
    // A header and its row are often copied one after the other.
    pasteBox.value = lines.every((each) => ONE_LINE_OF_CELLS.test(each)) ? lines.join("\n") : text;
    paste();
  }

  function onEdit({ name }, text, isWhatIf) {
    change(() => {
      const form = formOf(book.current ?? addEntry(), model);
      form.attempted.add(name);
      delete form.whatIf[name];
      (isWhatIf ? form.whatIf : form.values)[name] = text;
    });
  }

  function showExample(name, measures) {
    const id = `A made-up ${name} voice`;
    change(() =>
      load(
        book.entries.find((each) => each.isExample && each.id === id) ??
          addEntry(id, { isExample: true }),
        measures,
      ),
    );
  }

  function use(chosen) {
    model = chosen;
    fields = model.inputs.map((input, place) => measureField(input, place, onEdit));
    fill(byId("fields"), layOut(fields));
    const example = ([name, measures]) =>
      el(
        "button",
        { type: "button", onclick: () => showExample(name, measures) },
        capitalised(name),
      );
    fill(byId("examples"), Object.entries(model.examples).map(example));
    // Text that one model refused may well be another's.
    if (pasteBox.value.trim()) paste();
    else draw();
  }

  pasteBox.addEventListener("input", () => paste({ isTyping: true }));
  byId("measures").addEventListener("paste", onPaste);
  byId("measures-form").addEventListener("submit", (event) => {
    event.preventDefault();
    if (pasteBox.value.trim()) return paste();
    formOf(book.current ?? addEntry(), model).attempted = new Set(
      model.inputs.map(({ name }) => name),
    );
    draw({ goToFault: true });
  });
  addEventListener("beforeunload", (event) => {
    if (ownEntries().some((each) => !each.isRemoved && hasValues(each))) event.preventDefault();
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
