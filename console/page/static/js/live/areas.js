// Shows a camera's zones and masks on its picture, and lets the owner draw them.

import { button, toast } from "../lib/controls.js";
import { fill, h, svg } from "../lib/dom.js";
import { changeSettings } from "../lib/settings.js";
import { percent } from "../lib/stage.js";
import { areasOf, flawOf, inPicture, merged, shapesOf } from "./shapes.js";

/** @import { Shape } from "./shapes.js" */

/** @type {Record<string, Corner>} */
const nudges = { ArrowLeft: [-0.01, 0], ArrowRight: [0.01, 0], ArrowUp: [0, -0.01], ArrowDown: [0, 0.01] };
/** A pointer that moves fewer pixels than this taps, and does not drag. */
const dragFrom = 6;

export class AreaEditor {
  #outlines = svg("svg", { class: "layer", viewBox: "0 0 1 1", preserveAspectRatio: "none" });
  #names = h("div");
  #handles = h("div");
  layer = h("div", "layer", this.#outlines, this.#names, this.#handles);
  panel = h("section", { className: "card stack", hidden: true });
  #undo = button("Undo", () => this.#stepBack());

  /** @type {Shape[]} */
  #shapes = [];
  /** The shapes when editing began. @type {Shape[]} */
  #opened = [];
  /** The index of the shape to which a tap adds a corner, or -1. */
  #drawing = -1;
  /** @type {{shapes: Shape[], drawing: number}[]} */
  #earlier = [];
  #dragged = false;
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
    // Taps on a grip count too, or no corner could be put near another.
    this.layer.onpointerdown = () => {
      this.#dragged = false;
    };
    this.layer.onclick = (event) => event.detail > 0 && !this.#dragged && this.#addCorner(this.#cornerAt(event));
    for (const part of [this.layer, this.panel])
      part.onkeydown = (event) => {
        if (event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target instanceof HTMLInputElement) return;
        this.#stepBack();
        this.#undo.focus();
      };
  }

  /** Shows what the device has, unless the owner is editing. @param {Areas} areas */
  show(areas) {
    if (!this.panel.hidden) return;
    this.#shapes = shapesOf(areas);
    this.#drawPicture();
  }

  edit() {
    this.#opened = structuredClone(this.#shapes);
    this.#earlier = [];
    this.panel.hidden = false;
    this.#toggled(true);
    this.#draw();
  }

  async #stop() {
    this.panel.hidden = true;
    this.#drawing = -1;
    this.#toggled(false);
    this.show(areasOf(this.#opened));
    await this.#device.refresh();
  }

  async #save() {
    const mine = this.#shapes.filter((shape) => shape.corners.length > 0);
    this.#requireFinished(mine);
    await changeSettings(({ cameras }) => {
      const camera = cameras.find((/** @type {SettingsValues} */ { name }) => name === this.#camera);
      if (!camera) throw new Error("this camera has been removed or renamed meanwhile");
      Object.assign(camera, areasOf(merged(this.#opened, mine, shapesOf(camera))));
      return { cameras };
    });
    toast("Zones and masks saved.");
    await this.#stop();
  }

  /** @param {Shape[]} shapes */
  #requireFinished(shapes) {
    const before = this.#opened.map((shape) => JSON.stringify(shape));
    for (const shape of shapes) {
      const flaw = !before.includes(JSON.stringify(shape)) && flawOf(shape);
      if (!flaw) continue;
      this.#drawing = this.#shapes.indexOf(shape);
      this.#draw();
      throw new Error(`${this.#labelOf(shape) || "a zone"} ${flaw}`);
    }
  }

  #remember() {
    this.#earlier.push({ shapes: structuredClone(this.#shapes), drawing: this.#drawing });
    this.#undo.disabled = false;
  }

  #stepBack() {
    const last = this.#earlier.pop();
    if (!last) return;
    this.#shapes = last.shapes;
    this.#drawing = last.drawing;
    this.#draw();
  }

  /** @param {boolean} mask */
  #add(mask) {
    this.#requireFinished(this.#shapes.filter((shape) => shape.corners.length > 0));
    this.#remember();
    this.#shapes = this.#shapes.filter((shape) => shape.corners.length > 0);
    let number = 1;
    while (this.#shapes.some((shape) => shape.name === `zone-${number}`)) number++;
    this.#drawing = this.#shapes.push({ mask, name: mask ? "" : `zone-${number}`, corners: [] }) - 1;
    this.#draw();
    this.layer.scrollIntoView({ block: "nearest" });
  }

  /** @param {Corner} corner */
  #addCorner(corner) {
    const corners = this.#shapes[this.#drawing]?.corners;
    // A tap right on one of its corners, as when closing the outline, adds nothing.
    if (!corners || corners.some(([x, y]) => Math.hypot(x - corner[0], y - corner[1]) < 0.015)) return;
    this.#remember();
    corners.push(corner);
    this.#drawPicture();
  }

  /** For the keyboard: the first four make a square, which the arrow keys then shape. */
  #addCornerToMove() {
    const n = this.#shapes[this.#drawing]?.corners.length ?? 0;
    const angle = n < 4 ? (n * Math.PI) / 2 : 2 * Math.PI - Math.PI / 2 ** (n - 2);
    this.#addCorner([inPicture(0.5 + 0.25 * Math.sin(angle - 0.785)), inPicture(0.5 - 0.25 * Math.cos(angle - 0.785))]);
    const added = this.#shapes.slice(0, this.#drawing + 1).flatMap((shape) => shape.corners).length - 1;
    this.#handles.querySelectorAll("button")[added]?.focus();
  }

  /** @param {Shape} shape */
  #remove(shape) {
    this.#remember();
    const drawn = this.#shapes[this.#drawing];
    this.#shapes = this.#shapes.filter((other) => other !== shape);
    this.#drawing = drawn ? this.#shapes.indexOf(drawn) : -1;
    this.#draw();
  }

  #draw() {
    const drawing = this.#drawing >= 0;
    const hint = drawing
      ? h(
          "p",
          "notice good",
          "Tap the picture at each corner, in order. Drag a corner, or move it with the arrow keys.",
        )
      : h("p", "muted", "A zone adds its name to the events in it. Faces in a mask are ignored, such as on a street.");
    const hadFocus = this.panel.contains(document.activeElement);
    const addCorner = drawing && button("Add corner", () => this.#addCornerToMove());
    this.#undo.disabled = this.#earlier.length === 0;
    fill(
      this.panel,
      h("div", "row", h("h2", "grow", "Zones and masks"), this.#undo),
      hint,
      this.#shapes.length > 0 && h("ul", "list", ...this.#shapes.map((shape) => this.#row(shape))),
      h(
        "div",
        "row wrap spread",
        addCorner,
        button("Add zone", () => this.#add(false), { symbol: "plus" }),
        button("Add mask", () => this.#add(true), { symbol: "plus" }),
        h("span", "gap"),
        button("Cancel", () => this.#stop()),
        button("Save", () => this.#save(), { look: "primary" }),
      ),
    );
    if (hadFocus) (addCorner || this.#undo).focus({ preventScroll: true });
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
    this.layer.classList.toggle("drawing", this.#drawing >= 0);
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
    handle.onpointerdown = (down) => {
      handle.setPointerCapture(down.pointerId);
      handle.onpointermove = (event) => {
        if (!handle.hasPointerCapture(event.pointerId)) return;
        if (!this.#dragged && Math.hypot(event.x - down.x, event.y - down.y) < dragFrom) return;
        if (!this.#dragged) this.#remember();
        this.#dragged = true;
        move(this.#cornerAt(event));
      };
    };
    handle.onkeydown = (event) => {
      const nudge = nudges[event.key];
      if (event.key === "Enter" && this.#drawing >= 0) this.#addCornerToMove();
      if (!nudge) return;
      event.preventDefault();
      if (!event.repeat) this.#remember();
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
