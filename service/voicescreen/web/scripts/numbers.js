// Reading one number that someone typed. Whether it is a possible one is for the service to say.

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** The number, or else the text itself, which the service then refuses. */
export function numberOrText(typed) {
  const text = typed.trim().replaceAll("−", "-");
  const number = Number(text.replace(",", "."));
  const isNumber = DECIMAL.test(text) && !MAYBE_THOUSANDS.test(text) && Number.isFinite(number);
  return isNumber ? number : typed.trim();
}
