// A call, as the lists show it. A view passes its own way to `make` an element.

import { el } from "../dom.js";
import { capitalised } from "../format.js";

export const callBadge = ({ call, borderline }, make = el) =>
  make(
    `span.badge.${call}${borderline ? ".borderline" : ""}`,
    { title: borderline ? "Borderline" : null },
    capitalised(call),
    borderline && make("span", { role: "img", "aria-label": "borderline" }, "?"),
  );
