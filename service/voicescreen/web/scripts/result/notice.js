// A model's limits, above everything else. The gravest is always in view, and the rest unfold.

import { byId, fill } from "../dom.js";

export function showCaveat(
  {
    notice_parts: {
      limits: [first, ...others],
    },
  },
  isWanted,
) {
  byId("caveat").hidden = !first || !isWanted;
  fill(byId("gravest"), first?.headline);
  const rest = [first?.detail, ...others.flatMap(({ headline, detail }) => [headline, detail])];
  fill(byId("limits"), rest.filter(Boolean).join(" "));
}
