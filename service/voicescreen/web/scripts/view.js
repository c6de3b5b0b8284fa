// Views that are drawn again from their state. Preact keeps the elements, and so the focus.

import { h as node } from "../vendor/libraries.js";

export { render } from "../vendor/libraries.js";

/** As `el` in dom.js, for a view. */
export function h(selector, properties, ...children) {
  const [tag, ...classes] = selector.split(".");
  return node(tag, { class: classes.join(" ") || null, ...properties }, ...children);
}

/** A form whose `onDone` gets its fields by name. */
export function form(selector, { onDone, ...properties }, ...children) {
  const onSubmit = (event) => {
    event.preventDefault();
    onDone(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h(selector, { onSubmit, autocomplete: "off", ...properties }, ...children);
}

export const labelled = (label, control) => h("label.labelled", {}, h("span", {}, label), control);

export const button = (selector, label, onClick, properties) =>
  h(selector, { type: "button", onClick, ...properties }, label);

export const alert = (id, text) => h("p.error", { id, role: "alert" }, text || null);

export const options = (pairs, chosen) =>
  pairs.map(([value, label]) =>
    h("option", { key: value, value, selected: value === chosen }, label),
  );
