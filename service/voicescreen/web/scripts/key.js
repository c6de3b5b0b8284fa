// The API key. It lives in this variable alone, never in storage or a cookie.
//
// Its form never takes the focus: it appears while someone is typing a measure.

import { byId, fill } from "./dom.js";

const [form, field] = [byId("key-form"), byId("key")];
let key = "";
let waiting = Promise.withResolvers();

export function authorisation() {
  // A header holds bytes, and the service compares them with its key in UTF-8.
  const bytes = String.fromCharCode(...new TextEncoder().encode(key));
  return key ? { Authorization: `Bearer ${bytes}` } : {};
}

/** Resolves when there is another key to try than the one in these `refused` headers. */
export async function newKey(refused) {
  if (refused.Authorization !== authorisation().Authorization) return;
  fill(byId("key-error"), key && "That key was not accepted. Check it, and enter it again.");
  form.hidden = false;
  await waiting.promise;
}

export function keyAccepted() {
  if (form.contains(document.activeElement)) byId("output").focus({ preventScroll: true });
  form.hidden = true;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  key = field.value.trim();
  field.value = "";
  fill(byId("key-error"));
  waiting.resolve();
  waiting = Promise.withResolvers();
});
