// A model's notice. Each opens with the same sentence, and a weak model's goes on to say how weak.

import { byId, el, fill } from "../dom.js";

export function noticeOf(model) {
  const [general, ...caveat] = model.notice.split(/(?<=\.) /);
  return { general, caveat };
}

export function showCaveat(model) {
  const { general, caveat } = noticeOf(model);
  const [headline, ...details] = caveat;
  byId("caveat").hidden = !headline;
  fill(byId("caveat"), `${general} `, el("strong", {}, headline), ` ${details.join(" ")}`);
}
