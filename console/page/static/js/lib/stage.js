// A picture with a box to tap on each face.

import { h } from "./dom.js";

/** How far beside a face a finger may land, in pixels of the screen. */
const fingerSlack = 16;

/** @param {number} fraction */
export function percent(fraction) {
  return `${100 * fraction}%`;
}

/**
 * Of the boxes that hold a point, finds the one whose middle is nearest.
 * @param {{box: Box}[]} faces
 * @param {number} x
 * @param {number} y
 * @param {number} [slack] widens each box
 * @returns {number} its index, or -1
 */
export function faceAt(faces, x, y, slack = 0) {
  const distances = faces.map(({ box: [left, top, width, height] }) => {
    const [dx, dy] = [Math.abs(left + width / 2 - x), Math.abs(top + height / 2 - y)];
    const beside = Math.max(0, dx - width / 2, dy - height / 2);
    return beside > slack ? Infinity : 1e4 * beside + Math.hypot(dx, dy);
  });
  const least = Math.min(...distances);
  return least < Infinity ? distances.indexOf(least) : -1;
}

/** @typedef {{box: Box, label: string, look: string}} Mark */

export class Stage {
  faceLayer = h("div", "layer");
  #curtain = h("p", { className: "layer curtain", hidden: true });
  #width = 16;
  #height = 9;
  /** @type {Mark[]} */
  #marks = [];
  #tags;

  /**
   * @param {HTMLElement[]} layers the picture, and what lies between it and the boxes
   * @param {(index: number) => void} tapped
   * @param {{tags?: boolean}} [options] without tags, the caller offers the faces to the keyboard itself
   */
  constructor(layers, tapped, { tags = true } = {}) {
    this.#tags = tags;
    this.element = h("div", "stage", ...layers, this.faceLayer, this.#curtain);
    this.faceLayer.onclick = (event) => {
      const index = this.#meant(event);
      if (index >= 0) tapped(index);
    };
  }

  /** A tap goes by where it lands, since in a group one face's box or tag may lie over another face. @param {MouseEvent} event */
  #meant({ detail, x, y, target }) {
    const owner = [...this.faceLayer.children].findIndex((box) => box.contains(/** @type {Node} */ (target)));
    if (detail === 0) return owner; // the keyboard
    const { left, top, width } = this.faceLayer.getBoundingClientRect();
    const scale = this.#width / width;
    const at = (slack = 0) => faceAt(this.#marks, (x - left) * scale, (y - top) * scale, slack * scale);
    return [at(), owner, at(fingerSlack)].find((index) => index >= 0) ?? -1;
  }

  /** Sets the size, in pixels, that boxes refer to. @param {number} width @param {number} height */
  resize(width, height) {
    this.#width = width;
    this.#height = height;
    this.element.style.setProperty("--ratio", String(width / height));
  }

  /** Covers the picture with a message, or uncovers it. @param {string} [message] */
  cover(message) {
    this.#curtain.hidden = !message;
    this.#curtain.textContent = message ?? "";
  }

  /** Moves the boxes that are there already, so that they keep the focus. @param {Mark[]} marks */
  mark(marks) {
    this.#marks = marks;
    const boxes = this.faceLayer.children;
    while (boxes.length > marks.length) boxes[marks.length]?.remove();
    marks.forEach(({ box: [x, y, width, height], label, look }, index) => {
      const box = /** @type {HTMLElement} */ (boxes[index] ?? this.faceLayer.appendChild(this.#newBox()));
      box.className = `box ${look} ${y < 0.1 * this.#height ? "high" : ""}`;
      Object.assign(box.style, {
        left: percent(x / this.#width),
        top: percent(y / this.#height),
        width: percent(width / this.#width),
        height: percent(height / this.#height),
      });
      const tag = /** @type {HTMLElement | null} */ (box.firstElementChild);
      if (!tag) return;
      tag.textContent = label;
      tag.style.maxWidth = percent(this.#roomAt(x, y, height) / width);
    });
  }

  /** How far a tag may reach before the next face's tag, or the picture's edge. @param {number} x @param {number} y @param {number} height */
  #roomAt(x, y, height) {
    const beside = this.#marks.filter(
      ({ box }) => box[0] > x && Math.abs(box[1] - y) < Math.max(height, this.#height / 8),
    );
    return Math.min(this.#width, ...beside.map(({ box }) => box[0])) - x;
  }

  #newBox() {
    return this.#tags ? h("button", { type: "button" }, h("span", { className: "tag clip", dir: "auto" })) : h("span");
  }
}
