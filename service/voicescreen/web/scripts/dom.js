// Building the page. Text only ever enters as text nodes, so markup in data stays text.

const TYPING_PAUSE_MS = 400;

export const byId = (id) => document.getElementById(id);

const present = (child) => child !== null && child !== undefined && child !== false;

/** `el("p.note", {id: "x"}, "text")`. Styles go through the CSSOM, which the policy allows. */
export function el(selector, { style = {}, onclick, ...attributes } = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(attributes)) {
    if (present(value)) element.setAttribute(name, value);
  }
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  if (onclick) element.addEventListener("click", onclick);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat().filter(present));
  return element;
}

/** Sets a select as its user would. */
export function choose(id, value) {
  byId(id).value = value;
  byId(id).dispatchEvent(new Event("change"));
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/** Resolves after a pause in typing, or rejects if `signal` was aborted meanwhile. */
export async function pause(signal) {
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
  signal?.throwIfAborted();
}

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
