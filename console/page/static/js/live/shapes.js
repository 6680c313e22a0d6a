// Zones and masks as the editor holds them.

/** @typedef {{mask: boolean, name: string, corners: Corner[]}} Shape */

/** @param {number} fraction */
export function inPicture(fraction) {
  return Math.round(1000 * Math.min(1, Math.max(0, fraction))) / 1000;
}

/** @param {Areas} areas @returns {Shape[]} */
export function shapesOf({ zones = [], masks = [] }) {
  return structuredClone([
    ...zones.map(({ name, polygon }) => ({ mask: false, name, corners: polygon })),
    ...masks.map((corners) => ({ mask: true, name: "", corners })),
  ]);
}

/** @param {Shape[]} shapes @returns {Areas} */
export function areasOf(shapes) {
  return {
    zones: shapes.filter((shape) => !shape.mask).map(({ name, corners }) => ({ name: name.trim(), polygon: corners })),
    masks: shapes.filter((shape) => shape.mask).map((shape) => shape.corners),
  };
}

/**
 * Carries one owner's edits over to what another browser has saved meanwhile.
 * @param {Shape[]} opened what the edits began from
 * @param {Shape[]} mine
 * @param {Shape[]} saved
 */
export function merged(opened, mine, saved) {
  /** @param {Shape[]} shapes @param {Shape} shape */
  const has = (shapes, shape) => shapes.some((other) => JSON.stringify(other) === JSON.stringify(shape));
  const kept = mine.filter((shape) => !has(opened, shape) || has(saved, shape));
  return [...kept, ...saved.filter((shape) => !has(opened, shape) && !has(kept, shape))];
}

/** Which side of the line from a to b a point is on. @param {Corner} a @param {Corner} b @param {Corner} point */
function side([ax, ay], [bx, by], [x, y]) {
  return (bx - ax) * (y - ay) - (by - ay) * (x - ax);
}

/** Says, as the rest of a sentence, why a shape would not do what it seems to. @param {Shape} shape */
export function flawOf({ mask, name, corners }) {
  const [first] = corners;
  if (!first || corners.length < 3) return "needs at least three corners; add some, or delete it";
  if (!mask && !name.trim()) return "needs a name";
  const edges = corners.map((from, i) => /** @type {const} */ ([from, corners[i + 1] ?? first]));
  const crossed = edges.some(([a, b]) =>
    edges.some(([c, d]) => side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0),
  );
  if (crossed) return "crosses itself; move its corners so that they go round it in order";
  const size = Math.abs(edges.reduce((sum, [a, b]) => sum + side(first, a, b), 0)) / 2;
  return size < 1e-4 ? "covers nothing; move its corners apart" : undefined;
}
