// A list that changes without moving anything under a finger.

/** A tap that lands this soon after its target moved was meant for what was there before. */
const settling = 600;

/**
 * Keeps the elements of unchanged items in place, with their pictures and the focus.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => HTMLElement} draw
 * @returns {(items: Item[]) => void}
 */
export function steadyList(parent, draw) {
  /** @type {Map<string, HTMLElement>} */
  let drawn = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return (items) => {
    const next = new Map(items.map((item) => [JSON.stringify(item), item]));
    if (String([...next.keys()]) === String([...drawn.keys()])) return;
    const before = [...drawn.values()];
    drawn = new Map([...next].map(([key, item]) => [key, drawn.get(key) ?? draw(item)]));
    const elements = [...drawn.values()];
    for (const element of before) if (!elements.includes(element)) element.remove();
    elements.forEach((element, i) => {
      if (parent.children[i] !== element) parent.insertBefore(element, parent.children[i] ?? null);
    });
    if (before.length === 0) return;
    parent.classList.add("settling");
    clearTimeout(timer);
    timer = setTimeout(() => parent.classList.remove("settling"), settling);
  };
}

/** Whether the owner is reading further down a list, or is about to press something in it. @param {HTMLElement} list */
export function inUse(list) {
  return list.getBoundingClientRect().top < 0 || list.querySelector("button:hover, button:active") !== null;
}

/**
 * Returns the visits that are shown, as they are now, without those that have come since.
 * @param {PastVisit[]} shown
 * @param {HistoryPage} page
 */
export function withoutNewcomers(shown, { visits, next }) {
  const end = next ? Date.parse(visits.at(-1)?.began ?? "") : 0;
  return shown.flatMap((old) => {
    const pushedOff = Date.parse(old.began) <= end;
    return visits.find(({ visit }) => visit === old.visit) ?? (pushedOff ? old : []);
  });
}
