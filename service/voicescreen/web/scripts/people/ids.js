// Which ids a list of people can take. Any that the training commands would stop at is refused now.

const NO_ID = /^(n[./]?a\.?|nan|null|none|nil|missing|unknown)$/i;
export const LONGEST_ID = 100;

/** Without letter case, accents, punctuation or padding with zeros. Numbers stay apart. */
const skeleton = (id) =>
  id
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/0*(\d+)/g, "$1\0")
    .replace(/[^\p{L}\p{M}\p{N}\0]/gu, "");

/** Why `id` cannot be that of one more person beside `others`, if it cannot. */
export function whyNotAnId(id, others) {
  if (!skeleton(id) || NO_ID.test(id))
    return `“${id}” cannot be an id. Give one with a number in it.`;
  if (id.length > LONGEST_ID) return `An id can have ${LONGEST_ID} characters. Shorten it.`;
  const twin = others.find((each) => skeleton(each.id) === skeleton(id));
  if (!twin) return null;
  if (twin.isRemoved) return `${twin.id} was removed. Restore them, or give another id.`;
  return `${twin.id} is on the list already. Choose them there, or give a more different id.`;
}
