// A model's limits, above everything else.

import { byId, el, fill } from "../dom.js";

export function showCaveat({ notice_parts: { general, limits } }) {
  const words = ({ headline, detail }) => [" ", el("strong", {}, headline), detail && ` ${detail}`];
  byId("caveat").hidden = !limits.length;
  fill(byId("caveat"), general, limits.flatMap(words));
}
