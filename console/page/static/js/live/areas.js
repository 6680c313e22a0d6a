// Shows a camera's zones and masks on its picture, and lets the owner draw them.

import { send, url } from "../lib/api.js";
import { button, toast } from "../lib/controls.js";
import { fill, h, svg } from "../lib/dom.js";
import { percent } from "../lib/stage.js";

/** @typedef {{mask: boolean, name: string, corners: Corner[]}} Shape */

/** @param {number} fraction */
function inPicture(fraction) {
  return Math.round(1000 * Math.min(1, Math.max(0, fraction))) / 1000;
}

/** @type {Record<string, Corner>} */
const nudges = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };

export class AreaEditor {
  #outlines = svg("svg", { class: "layer", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  #names = h("div");
  #handles = h("div");
  layer = h("div", "layer", this.#outlines, this.#names, this.#handles);
  panel = h("section", { className: "card stack", hidden: true });

  /** @type {Shape[]} */
  #shapes = [];
  /** The shape to which a tap adds a corner. @type {Shape | undefined} */
  #drawing;
  #camera;
  #device;
  #toggled;

  /**
   * @param {string} camera
   * @param {import("../lib/feeds.js").Device} device
   * @param {(editing: boolean) => void} toggled
   */
  constructor(camera, device, toggled) {
    this.#camera = camera;
    this.#device = device;
    this.#toggled = toggled;
    this.layer.onclick = (event) => {
      if (!this.#drawing || event.target instanceof HTMLButtonElement) return;
      this.#drawing.corners.push(this.#cornerAt(event));
      this.#drawPicture();
    };
  }

  /** Shows what the device has, unless the owner is editing. @param {Areas} areas */
  show(areas) {
    if (!this.panel.hidden) return;
    const { zones = [], masks = [] } = structuredClone(areas);
    this.#shapes = [
      ...zones.map(({ name, polygon }) => ({ mask: false, name, corners: polygon })),
      ...masks.map((corners) => ({ mask: true, name: "", corners })),
    ];
    this.#drawPicture();
  }

  edit() {
    this.panel.hidden = false;
    this.#toggled(true);
    this.#draw();
  }

  async #stop() {
    this.panel.hidden = true;
    this.#drawing = undefined;
    this.#toggled(false);
    await this.#device.refresh();
  }

  async #save() {
    const shapes = this.#shapes.filter((shape) => shape.corners.length > 0);
    if (shapes.some((shape) => shape.corners.length < 3)) throw new Error("each area needs at least three corners");
    /** @type {Areas} */
    const body = {
      zones: shapes
        .filter((shape) => !shape.mask)
        .map(({ name, corners }) => ({ name: name.trim(), polygon: corners })),
      masks: shapes.filter((shape) => shape.mask).map((shape) => shape.corners),
    };
    await send("PUT", url`cameras/${this.#camera}/areas`, { body });
    toast("Zones and masks saved.");
    await this.#stop();
  }

  /** @param {boolean} mask */
  #add(mask) {
    this.#shapes = this.#shapes.filter((shape) => shape.corners.length >= 3);
    let number = 1;
    while (this.#shapes.some((shape) => shape.name === `zone-${number}`)) number++;
    this.#drawing = { mask, name: mask ? "" : `zone-${number}`, corners: [] };
    this.#shapes.push(this.#drawing);
    this.#draw();
    this.layer.scrollIntoView({ block: "nearest" });
  }

  /** @param {Shape} shape */
  #remove(shape) {
    this.#shapes = this.#shapes.filter((other) => other !== shape);
    if (this.#drawing === shape) this.#drawing = undefined;
    this.#draw();
  }

  #draw() {
    const hint = this.#drawing
      ? h("p", "notice good", "Tap the picture at each corner, in order. Drag a corner to move it.")
      : h("p", "muted", "A zone adds its name to the events in it. Faces in a mask are ignored, such as on a street.");
    fill(
      this.panel,
      h("h2", "", "Zones and masks"),
      hint,
      this.#shapes.length > 0 && h("ul", "list", ...this.#shapes.map((shape) => this.#row(shape))),
      h(
        "div",
        "row wrap spread",
        button("Add zone", () => this.#add(false), { symbol: "plus" }),
        button("Add mask", () => this.#add(true), { symbol: "plus" }),
        h("span", "gap"),
        button("Cancel", () => this.#stop()),
        button("Save", () => this.#save(), { look: "primary" }),
      ),
    );
    this.#drawPicture();
  }

  /** @param {Shape} shape */
  #row(shape) {
    const name = h("input", { value: shape.name, ariaLabel: "Zone's name", autocapitalize: "none" });
    name.oninput = () => {
      shape.name = name.value;
      this.#drawOutlines();
    };
    const remove = button("Delete", () => this.#remove(shape), { look: "quiet", symbol: "bin", symbolOnly: true });
    return h("li", "row", h("div", "grow", shape.mask ? this.#labelOf(shape) : name), remove);
  }

  /** @param {Shape} shape */
  #labelOf(shape) {
    return shape.mask ? `Mask ${this.#shapes.filter((other) => other.mask).indexOf(shape) + 1}` : shape.name;
  }

  #drawPicture() {
    this.layer.classList.toggle("drawing", this.#drawing !== undefined);
    const corners = this.panel.hidden ? [] : this.#shapes.flatMap((shape) => shape.corners);
    fill(this.#handles, ...corners.map((corner) => this.#handle(corner)));
    this.#drawOutlines();
  }

  #drawOutlines() {
    const outline = (/** @type {Shape} */ { mask, corners }) =>
      svg("polygon", { class: mask ? "area mask" : "area", points: corners.join(" ") });
    const label = (/** @type {Shape} */ shape) => {
      const [topLeft] = shape.corners.toSorted((a, b) => a[0] + a[1] - b[0] - b[1]);
      return topLeft && place(h("span", "area-name clip", this.#labelOf(shape)), topLeft);
    };
    fill(this.#outlines, ...this.#shapes.map(outline));
    fill(this.#names, ...this.#shapes.map(label));
  }

  /** A corner's grip, which a pointer drags and the arrow keys nudge. @param {Corner} corner */
  #handle(corner) {
    const handle = place(h("button", { type: "button", className: "corner", ariaLabel: "Corner" }), corner);
    const move = (/** @type {Corner} */ to) => {
      place(handle, Object.assign(corner, to));
      this.#drawOutlines();
    };
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && move(this.#cornerAt(event));
    handle.onkeydown = (event) => {
      const nudge = nudges[event.key];
      if (!nudge) return;
      event.preventDefault();
      move([inPicture(corner[0] + nudge[0]), inPicture(corner[1] + nudge[1])]);
    };
    return handle;
  }

  /** @param {MouseEvent} event @returns {Corner} */
  #cornerAt({ clientX, clientY }) {
    const { left, top, width, height } = this.layer.getBoundingClientRect();
    return [inPicture((clientX - left) / width), inPicture((clientY - top) / height)];
  }
}

/** @param {HTMLElement} element @param {Corner} corner */
function place(element, [x, y]) {
  Object.assign(element.style, { left: percent(x), top: percent(y) });
  return element;
}
