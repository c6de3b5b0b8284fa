// The buttons that download a table's results. Each says its format, and its level, in its own data.

import { FORMS, newestOnly, screenTable } from "../api.js";
import { byId, fill, save } from "../dom.js";

// Without this mark, a spreadsheet reads UTF-8 in its own code page and garbles accents.
const BYTE_ORDER_MARK = "\ufeff";

/** `current()` gives the `{model, table, query, name}` of the results on screen. */
export function startDownloads(group, error, current) {
  const buttons = group.querySelectorAll("button");
  const progress = byId("download-progress");
  const nextRequest = newestOnly();

  /** Results that were asked for before the input changed must not arrive after it. */
  function cancel() {
    if (!progress.hidden) fill(error, "The download was stopped, because its input changed.");
    for (const button of buttons) button.ariaBusy = null;
    progress.hidden = true;
    return nextRequest();
  }

  async function download(button) {
    if (button.ariaBusy || button.ariaDisabled === "true") return;
    const { form, level = "" } = button.dataset;
    const signal = cancel();
    for (const each of buttons) each.ariaBusy = true;
    progress.hidden = false;
    fill(error);
    try {
      const { model, table, query, name } = current();
      const answer = await screenTable(
        model,
        table,
        { ...query, level },
        { signal, accept: FORMS[form] },
      );
      const parts = form === "csv" ? [BYTE_ORDER_MARK, answer] : [answer];
      save(new Blob(parts, { type: FORMS[form] }), `${name}-${level || "results"}.${form}`);
    } catch (refusal) {
      if (signal.aborted) return;
      fill(error, refusal.message);
    }
    progress.hidden = true;
    cancel();
  }

  for (const button of buttons) button.addEventListener("click", () => download(button));
  return {
    cancel,
    /** They stay in their place either way, so that a click is never lost to a shift. */
    offer(isOffered) {
      for (const button of buttons) button.ariaDisabled = !isOffered;
    },
  };
}
