// Numbers and names as the page writes them.

const digits = (most) =>
  new Intl.NumberFormat("en", {
    maximumSignificantDigits: most,
    maximumFractionDigits: 0,
    roundingPriority: "morePrecision",
  });
const [TWO_DIGITS, FOUR_DIGITS] = [digits(2), digits(4)];

export const withMinus = (text) => text.replace(/(?<!e)-/g, "−");
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const whole = (number) => number.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) =>
  `${whole(count)} ${count === 1 ? noun : plural}`;
export const languageName = (code) => new Intl.DisplayNames("en", { type: "language" }).of(code);
export const fixed = (number, places) => withMinus(number.toFixed(places));
export const signed = (number, places) => (number < 0 ? "" : "+") + fixed(number, places);
export const wholePercent = (share) => `${Math.round(100 * share)}%`;

export function measured(number) {
  const size = Math.abs(number);
  const isExtreme = size > 0 && (size < 1e-6 || size >= 1e9);
  return withMinus(isExtreme ? number.toExponential(2) : FOUR_DIGITS.format(number));
}

/** Never rounds to 0% or 100%, which would claim certainty. */
export function percent(share) {
  if (share > 0.999) return "over 99.9%";
  if (share < 0.0001) return "under 0.01%";
  return `${share > 0.99 ? (100 * share).toFixed(1) : TWO_DIGITS.format(100 * share)}%`;
}

/** Two decimals, or as many more as it takes to tell the score from 0, 1 and `neighbour`. */
export function score(value, neighbour = 0) {
  const isDistinct = (places) =>
    [0, 1, neighbour].every((other) => other.toFixed(places) !== value.toFixed(places));
  return value.toFixed([2, 3].find(isDistinct) ?? 4);
}

/** A measure outside the catalogue keeps its own spelling. */
export const labelOf = (input) => (input.meaning ? capitalised(input.label) : input.label);

export const unitOf = (input) => (input.unit === "no unit" ? null : input.unit);
export const isRatio = (input) => /^(fraction|ratio)/.test(input.unit);

/** A value as people know it: a logarithm is shown in the unit that it is taken of. */
export const plain = (input, value) =>
  measured(Number((input.plain_unit ? 2 ** value : value).toPrecision(input.plain_unit ? 3 : 4)));

/** "dB above 1 cent" is "dB" here, and a bare ratio has no unit. The form gives them in full. */
export const shortUnit = (input) =>
  input.plain_unit ?? (unitOf(input) && !isRatio(input) ? input.unit.split(" ")[0] : "");

export const plainRange = (input, [from, to]) =>
  `${plain(input, from)} to ${plain(input, to)} ${shortUnit(input)}`.trim();
