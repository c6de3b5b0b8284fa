// The buttons that download results. Each says its format, and its level, in its own data.

import { FORMS, screenTable } from "../api.js";
import { fill, save } from "../dom.js";

// Without this mark, a spreadsheet reads UTF-8 in its own code page and garbles accents.
const BYTE_ORDER_MARK = "\ufeff";

/** `current()` gives the `{model, table, query, name}` of the results on screen. */
export function startDownloads(group, error, current) {
  const buttons = group.querySelectorAll("button");

  async function download(button) {
    if (button.ariaBusy || button.ariaDisabled === "true") return;
    const { form, level = "" } = button.dataset;
    button.ariaBusy = true;
    fill(error);
    try {
      const { model, table, query, name } = await current();
      const answer = await screenTable(model, table, { ...query, level }, { accept: FORMS[form] });
      const parts = form === "csv" ? [BYTE_ORDER_MARK, answer] : [answer];
      save(new Blob(parts, { type: FORMS[form] }), `${name}-${level || "results"}.${form}`);
    } catch (refusal) {
      fill(error, refusal.message);
    }
    button.ariaBusy = null;
  }

  for (const button of buttons) button.addEventListener("click", () => download(button));
  return {
    /** They stay in their place either way, so that a click is never lost to a shift. */
    offer(isOffered) {
      for (const button of buttons) button.ariaDisabled = !isOffered;
      fill(error);
    },
  };
}
