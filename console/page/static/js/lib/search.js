// Finds and sorts names as a reader would.

/** Letters that Unicode does not split into a plain one and an accent. @type {Record<string, string>} */
const plainLetters = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

/** @param {string} text */
function searchKey(text) {
  const bare = text.normalize("NFKD").toLowerCase();
  return bare.replace(/[\p{M}\p{P}\p{Cf}\p{Sk}ʼʻ]/gu, "").replace(/./gu, (letter) => plainLetters[letter] ?? letter);
}

/**
 * Returns a test for names that hold every word typed, whatever their order, accents and punctuation.
 * @param {string} typed
 * @returns {(name: string) => boolean}
 */
export function matcher(typed) {
  const words = typed.split(/[\s-]+/).map(searchKey);
  return (name) => {
    const key = searchKey(name).replace(/\s/g, "");
    return words.every((word) => key.includes(word));
  };
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {{name: string}} a @param {{name: string}} b */
export function byName(a, b) {
  return collator.compare(a.name, b.name);
}
