// The API key. It lives in this variable alone, never in storage or a cookie.

import { byId } from "./dom.js";

const [dialog, field] = [byId("key-dialog"), byId("key")];
let key = "";

export function authorisation() {
  // A header holds bytes, and the service compares them with its key in UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(key));
  return key ? { Authorization: `Bearer ${bytes}` } : {};
}

/** Resolves to whether a key was given. `complaint` says what was wrong with the last one. */
export function askForKey(complaint = "") {
  byId("key-error").textContent = complaint;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "given"), { once: true });
  });
}

byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  key = field.value.trim();
  field.value = "";
  dialog.close("given");
});
byId("key-cancel").addEventListener("click", () => dialog.close());
