// What every list of people has. The box for an id only ever adds a person, and never renames one.

import { alert, button, form, h } from "../view.js";

export const addPerson = ({ id, draft, error, onDraft, onAdd, onLeave }) => [
  form(
    "form.add-person",
    { key: "add", onDone: onAdd },
    h("input", {
      id,
      value: draft,
      placeholder: "The next person’s id",
      "aria-label": "The next person’s id",
      "aria-describedby": `${id}-error`,
      onInput: (event) => onDraft(event.target.value),
      onChange: onLeave,
    }),
    h("button", {}, "Add person"),
  ),
  alert(`${id}-error`, error),
];

/** Each item has a `key`, a `name` and `restore()`. */
export const removedList = (items) =>
  items.length > 0 &&
  h(
    "ul.removed",
    { "aria-label": "Removed", "aria-live": "polite" },
    items.map(({ key, name, restore }) =>
      h(
        "li",
        { key },
        h("span.note", {}, `Removed ${name}.`),
        button("button.quiet", "Undo", restore, { "aria-label": `Undo removing ${name}` }),
      ),
    ),
  );

/** A double click must not remove two things, the second having moved under the pointer. */
export const once = (action) => (event) => event.detail < 2 && action();
