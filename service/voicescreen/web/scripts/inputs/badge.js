// A call, as the lists show it.

import { el } from "../dom.js";
import { capitalised } from "../format.js";

export const callBadge = (call) => el(`span.badge.${call}`, {}, capitalised(call));
