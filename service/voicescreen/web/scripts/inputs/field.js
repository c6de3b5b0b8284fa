// One measure in the form: its value, what it means, and a slider for trying other values.

import { el } from "../dom.js";
import { isRatio, labelOf, measured, unitOf } from "../format.js";
import { numberOrText } from "../numbers.js";

const SLIDER_STEPS = 200;

/** `onEdit` gets the input, its new text, and whether that is only a what-if. */
export function measureField(input, place, onEdit) {
  const id = `measure-${place}`;
  const [lowest, highest] = input.training_range;
  const step = (highest - lowest) / SLIDER_STEPS;
  const along = (value) => (value - lowest) / (highest - lowest || 1);
  const box = el("input", {
    id,
    "data-measure": input.name,
    "aria-describedby": `${id}-about ${id}-range ${id}-error`,
    "aria-required": input.required && "true",
    // A phone's decimal keypad has no minus sign.
    inputmode: lowest < 0 ? "text" : "decimal",
    spellcheck: "false",
  });
  // A shortcut for the pointer. The keyboard has the box, whose arrow keys take small steps.
  const slider = el("input", {
    type: "range",
    max: SLIDER_STEPS,
    tabindex: -1,
    "aria-hidden": "true",
    style: input.usual ? { "--from": along(input.usual[0]), "--to": along(input.usual[1]) } : {},
  });
  const message = el("p.error", { id: `${id}-error` });
  const [from, to] = input.usual ?? input.training_range;
  const range = `${input.usual ? "Usual" : "Seen"}: ${measured(from)} to ${measured(to)}`;
  const unit = unitOf(input) && (isRatio(input) ? ", as a " : " ") + input.unit;
  const element = el(
    "div.field",
    {},
    el("label", { for: id }, labelOf(input), " ", input.meaning && el("code", {}, input.name)),
    box,
    el("p.note.about", { id: `${id}-about` }, input.meaning),
    el("p.note.range", { id: `${id}-range` }, range, unit),
    slider,
    message,
  );

  /** With just enough digits to tell one step from the next. */
  function rounded(value) {
    const digits = 1 + Math.ceil(Math.log10(Math.abs(value / step) + 1) || 0);
    return Number(value.toPrecision(Math.min(digits, 15)));
  }

  slider.addEventListener("input", () => {
    const value = Math.min(
      Math.max(rounded(lowest + step * slider.valueAsNumber), lowest),
      highest,
    );
    onEdit(input, String(value), true);
  });
  box.addEventListener("input", () => onEdit(input, box.value, false));
  box.addEventListener("keydown", (event) => {
    const steps = { ArrowUp: 4, ArrowDown: -4 }[event.key];
    const value = numberOrText(box.value);
    // From the box's own value: the slider holds none when it is empty, refused or out of range.
    if (!steps || typeof value !== "number" || box.ariaInvalid === "true") return;
    event.preventDefault();
    onEdit(input, String(rounded(value + steps * step)), true);
  });

  function show(text, isWhatIf) {
    if (box.value !== text) box.value = text;
    const value = numberOrText(text);
    element.classList.toggle("what-if", isWhatIf);
    slider.classList.toggle("unset", typeof value !== "number");
    slider.value = SLIDER_STEPS * along(value);
  }
  return { input, element, box, message, show };
}
