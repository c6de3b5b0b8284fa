// The people of the measures tab. Values belong to the entry in which they were typed or pasted.
//
// An entry is `{key, id, forms}`. It has a form for each model, since measures that share a name
// differ between models: `values` as typed, `whatIf` values laid over them, and the `attempted` names.

import { whyNotAnId } from "../people/ids.js";

export const book = { entries: [], current: null, draft: "", error: null };

const emptyForm = () => ({ values: {}, whatIf: {}, attempted: new Set(), isCounted: false });

export function formOf(entry, model) {
  if (!entry) return emptyForm();
  return entry.forms.get(model) ?? entry.forms.set(model, emptyForm()).get(model);
}

export const hasValues = (entry) =>
  [...entry.forms.values()].some(({ values }) => Object.values(values).some((text) => text.trim()));

export const ownEntries = () => book.entries.filter((each) => !each.isExample);

/** Without an id, it gets one that says so. */
export function addEntry(id, about = {}) {
  const unnamed = `Unnamed ${book.entries.filter((each) => each.wasUnnamed).length + 1}`;
  const entry = {
    key: String(book.entries.length),
    id: id || unnamed,
    forms: new Map(),
    wasUnnamed: !id,
    ...about,
  };
  book.entries.push(entry);
  return (book.current = entry);
}

/** Returns false, and says why, if the id that was typed cannot be added. */
export function addDraft() {
  const id = book.draft.trim();
  book.error = id && whyNotAnId(id, ownEntries());
  if (book.error) return false;
  if (id) addEntry(id);
  book.draft = "";
  return true;
}

export function rename(entry, id) {
  book.error = whyNotAnId(
    id,
    ownEntries().filter((each) => each !== entry),
  );
  if (!book.error) Object.assign(entry, { id, wasUnnamed: entry.wasUnnamed && "before" });
}

/** A pasted row never joins earlier values. It may fill a person who has none yet. */
export function blankEntry() {
  const { current } = book;
  return current && !current.isExample && !hasValues(current) ? current : addEntry();
}

/** The entry for a row that names itself `id`, in place of the `blank` one that awaited it. */
export function entryNamed(id, blank) {
  if (!id || id === blank.id) return blank;
  const entry = blank.wasUnnamed === true ? blank : addEntry(id);
  const earlier = ownEntries().filter((each) => each !== entry && each.ownId === id).length;
  return Object.assign(entry, {
    id: earlier ? `${id} (${earlier + 1})` : id,
    ownId: id,
    wasUnnamed: false,
  });
}
