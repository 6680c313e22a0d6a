// Puts the API's values in plain words.

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {unknown} problem an error or a message */
export function sentence(problem) {
  const text = problem instanceof Error ? problem.message : String(problem);
  return capitalised(text).replace(/\.?$/, ".");
}

/** @param {number} n @param {string} one @param {string} [many] */
export function count(n, one, many = `${one}s`) {
  return `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
}

/** @param {Face} face */
export function nameOf(face) {
  if (face.picture) return "Picture";
  return face.name ?? (face.decision === "unknown" ? "Stranger" : "Unclear");
}

/** @param {Face} face @returns {import("./dom.js").Tone} */
export function toneOf(face) {
  return /** @type {const} */ ({ known: "good", unknown: "warn", unclear: "neutral" })[face.decision];
}

/** @param {Face} face */
export function sizeAndPose(face) {
  const turn = Math.abs(face.yaw);
  return `${face.box[2]} px · ${turn < 10 ? "facing the camera" : `turned ${turn}°`}`;
}

/** @param {string} time */
export function when(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], today ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" });
}

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (hours >= 48) return `${Math.floor(hours / 24)} days`;
  if (hours >= 1) return `${hours} h ${minutes % 60} min`;
  return minutes >= 1 ? `${minutes} min` : `${seconds} s`;
}
