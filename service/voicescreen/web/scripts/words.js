// The service's refusals and warnings in the page's own words: by label, and in the form's units.

import { isRatio, labelOf, languageName, measured, plainRange, unitOf } from "./format.js";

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
    impossible_value: () =>
      `No voice gives this. It must lie from ${span(input, input.possible_range)}.`,
    inconsistent: () =>
      `This is above the ${inputs.find(({ name }) => name === ctx.above).label}. ` +
      "Check whether the two were swapped.",
  };
  return messages[type]?.() ?? msg;
}

export const rangeWarning = (input, isSpeaker) =>
  `${labelOf(input)} lies outside the training range, ${plainRange(input, input.training_range)}` +
  `${isSpeaker ? ", in at least one recording" : ""}. The nearest end was scored in its place.`;

/** Which sheet and columns a table was read with. */
export function howRead({ sheet, id_column: ids, speaker_column: speakers }) {
  const from = (what, column) => (column === null ? `no ${what}` : `${what} from “${column}”`);
  const where = sheet === null ? "Read" : `Read the sheet “${sheet}”,`;
  return `${where} with ${from("ids", ids)} and ${from("speakers", speakers)}.`;
}

/** What to do after a verdict. `canRetake` is false once the call rests on several takes. */
export function nextStep({ call, no_call_reason: reason, borderline, model }, canRetake) {
  if (borderline && canRetake)
    return "Record one more take. The call on both together then stands.";
  return {
    refer: "Offer a clinical assessment.",
    clear: "Nothing more is needed, unless there are other concerns.",
    chance: "Use a model that makes calls, such as the one for reading aloud.",
    language: `It is not stated that this person’s first language is ${model.language && languageName(model.language)}. State it if so, or adapt a model to theirs.`,
    voices_unchecked:
      "Nothing checked that only one person speaks. Ask whoever runs the service to add the segmentation model.",
    no_patients_tested:
      "Nothing stands out, which does not rule the disease out. If there is any concern, offer a clinical assessment.",
  }[reason ?? call];
}
