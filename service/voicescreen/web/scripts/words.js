// The service's refusals and warnings in the page's own words: by label, and in the form's units.

import { isRatio, labelOf, measured, unitOf } from "./format.js";

const span = (input, [from, to]) =>
  `${measured(from)} to ${measured(to)}${unitOf(input) && !isRatio(input) ? ` ${input.unit}` : ""}`;

/** What to say beside a measure's box. `inputs` are the model's. */
export function fieldMessage({ type, msg, ctx }, input, inputs) {
  const messages = {
    missing: () => "This measure is needed.",
    not_a_number: () => "Enter one number, with a decimal point and no separator for thousands.",
    placeholder_zero: () => "No voice gives exactly 0. Measure it again.",
    wrong_unit: () =>
      `This looks like ${ctx.given_as}. If so, enter ${ctx.meant}: ` +
      `the box takes ${isRatio(input) ? "a " : ""}${input.unit}.`,
    impossible_value: () => `No voice gives this. It must lie from ${span(input, input.possible_range)}.`,
    inconsistent: () =>
      `This is above the ${inputs.find(({ name }) => name === ctx.above).label}. ` +
      "Check whether the two were swapped.",
  };
  return messages[type]?.() ?? msg;
}

export const rangeWarning = (input, isSpeaker) =>
  `${labelOf(input)} lies outside the training range, ${span(input, input.training_range)}` +
  `${isSpeaker ? ", in at least one recording" : ""}. The nearest end was scored in its place.`;

/** Which sheet and columns a table was read with. */
export function howRead({ sheet, id_column: ids, speaker_column: speakers }) {
  const from = (what, column) => (column === null ? `no ${what}` : `${what} from “${column}”`);
  const where = sheet === null ? "Read" : `Read the sheet “${sheet}”,`;
  return `${where} with ${from("ids", ids)} and ${from("speakers", speakers)}.`;
}
