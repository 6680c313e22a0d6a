// The first run: a camera, a first person and, if wanted, a broker.

import { ask } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { badge, h, item, redrawer } from "../lib/dom.js";
import { enrolFromCamera, enrolFromFile } from "../people/enrol.js";
import { Form } from "./form.js";
import * as parts from "./parts.js";

/** @typedef {{camera?: string, enrolled: boolean, broker?: boolean}} Progress */

/**
 * Begins while nobody is enrolled, and stays until the owner closes it.
 * @param {import("../lib/feeds.js").Device} device
 * @param {AbortSignal} signal
 */
export function guide(device, signal) {
  const card = h("section", { className: "card stack", ariaLabel: "Get started", hidden: true });

  /** @param {import("./form.js").Part} part @param {number} [index] */
  async function open(part, index) {
    new Form(part, await ask("GET", "settings"), index).dialog.closed.then(device.refresh);
  }

  function close() {
    localStorage.setItem("guide", "closed");
    card.hidden = true;
  }

  /** @param {Progress} progress */
  function steps({ camera, enrolled, broker }) {
    const done = () => badge("good", "done");
    /** @param {string} label @param {() => unknown} action */
    const next = (label, action) => button(label, action, { look: "primary" });
    const fromPhoto = button("From a photo", () => enrolFromFile(device.refresh));
    return [
      camera
        ? item("1. Camera", undefined, done())
        : item(
            "1. Camera",
            "None sends a picture yet.",
            next("Choose", () => open(parts.camera, 0)),
          ),
      enrolled
        ? item("2. First person", undefined, done())
        : item(
            "2. First person",
            camera && "Stand in front of the camera, or use a photo.",
            h("div", "stack", camera && next("From the camera", () => enrolFromCamera(camera)), camera && fromPhoto),
          ),
      item(
        "3. MQTT broker",
        broker === false ? "It does not answer yet." : "Optional, for Home Assistant.",
        broker ? done() : enrolled && button("Connect", () => open(parts.broker)),
      ),
    ];
  }

  const show = redrawer(card, (/** @type {Progress} */ progress) => [
    h("div", "row", h("h2", "grow", "Get started"), button(progress.enrolled ? "Finish" : "Skip", close)),
    h("ul", "list", ...steps(progress)),
  ]);
  device.watch(signal, ({ cameras = [], people, broker }) => {
    if (people === 0 && !localStorage.getItem("guide")) localStorage.setItem("guide", "open");
    card.hidden = localStorage.getItem("guide") !== "open";
    show({ camera: cameras.find((camera) => camera.online)?.name, enrolled: people > 0, broker: broker?.connected });
  });
  return card;
}
