// Reading a number that someone typed. Whether it is a possible one is for the service to say.

const DECIMAL = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
const MAYBE_THOUSANDS = /^[+-]?[1-9]\d{0,2},\d{3}$/;

/** The number, or else the text itself, so that the service can refuse it in its own words. */
export function numberOrText(typed, { commaIsDecimal = false } = {}) {
  const text = typed.trim().replaceAll("−", "-");
  if (!DECIMAL.test(text) || (MAYBE_THOUSANDS.test(text) && !commaIsDecimal)) return typed.trim();
  const number = Number(text.replace(",", "."));
  return Number.isFinite(number) ? number : text;
}

/** Whether these cells settle that 25,824 is a decimal: one has a decimal comma, and none a point. */
export function useDecimalCommas(cells) {
  const numbers = cells.filter((cell) => typeof numberOrText(cell) === "number");
  const some = (mark) => numbers.some((cell) => cell.includes(mark));
  return some(",") && !some(".");
}
