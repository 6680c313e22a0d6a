// A picture with a box to tap on each face.

import { h } from "./dom.js";

/** @param {number} fraction */
export function percent(fraction) {
  return `${100 * fraction}%`;
}

export class Stage {
  faceLayer = h("div", "layer");
  #curtain = h("p", { className: "layer curtain", hidden: true });
  #width = 16;
  #height = 9;
  #tapped;

  /**
   * @param {HTMLElement[]} layers the picture, and what lies between it and the boxes
   * @param {(index: number) => void} tapped
   */
  constructor(layers, tapped) {
    this.#tapped = tapped;
    this.element = h("div", "stage", ...layers, this.faceLayer, this.#curtain);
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

  /**
   * Moves the boxes that are there already, so that a tap can span two frames.
   * @param {{box: Box, label: string, look: string}[]} marks
   */
  mark(marks) {
    const boxes = this.faceLayer.children;
    while (boxes.length > marks.length) boxes[marks.length]?.remove();
    marks.forEach(({ box: [x, y, width, height], label, look }, index) => {
      const box = /** @type {HTMLElement} */ (boxes[index] ?? this.#addBox(index));
      box.className = `box ${look} ${y < 0.1 * this.#height ? "high" : ""}`;
      /** @type {Element} */ (box.firstElementChild).textContent = label;
      Object.assign(box.style, {
        left: percent(x / this.#width),
        top: percent(y / this.#height),
        width: percent(width / this.#width),
        height: percent(height / this.#height),
      });
    });
  }

  /** @param {number} index */
  #addBox(index) {
    const tag = h("span", { className: "tag clip", dir: "auto" });
    return this.faceLayer.appendChild(h("button", { type: "button", onclick: () => this.#tapped(index) }, tag));
  }
}
