// A call, as the lists show it.

import { el } from "../dom.js";
import { capitalised } from "../format.js";

export const callBadge = ({ call, borderline }) =>
  el(
    `span.badge.${call}${borderline ? ".borderline" : ""}`,
    { title: borderline && "Borderline: record again" },
    capitalised(call),
    borderline && el("span", { role: "img", "aria-label": "borderline" }, "?"),
  );
