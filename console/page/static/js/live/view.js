// Live: a camera's picture, the faces in it, and the latest visits.

import { ask, download, url } from "../lib/api.js";
import { button, complain } from "../lib/controls.js";
import { badge, emptyState, fill, h, item, redrawer } from "../lib/dom.js";
import { repeat } from "../lib/feeds.js";
import { Stage } from "../lib/stage.js";
import { capitalised, nameOf, sentence, sizeAndPose, toneOf } from "../lib/words.js";
import { enrolFromPicture } from "../people/enrol.js";
import { latestVisits } from "../visits/view.js";
import { AreaEditor } from "./areas.js";

/** @import { Device } from "../lib/feeds.js" */

/** @param {Device} device @param {AbortSignal} signal */
export function liveView(device, signal) {
  const switcher = h("div", "row wrap");
  const watched = h("div");
  let name = "";
  let watching = new AbortController();
  signal.addEventListener("abort", () => watching.abort());

  /** @param {string[]} names @param {string} chosen */
  function watch(names, chosen) {
    name = chosen;
    watching.abort();
    watching = new AbortController();
    const choices = names.map((other) =>
      Object.assign(
        button(other, () => watch(names, other)),
        { ariaPressed: String(other === chosen) },
      ),
    );
    fill(switcher, ...choices).hidden = names.length < 2;
    fill(watched, cameraView(device, chosen, watching.signal));
  }

  device.watch(signal, ({ cameras = [] }) => {
    const names = cameras.map((camera) => camera.name);
    if (names[0] === undefined) fill(watched, emptyState("camera", "No camera", "Add one to edged.yaml."));
    else if (!names.includes(name)) watch(names, names[0]);
  });
  const side = latestVisits(device, signal);
  return h("div", "live", h("section", { className: "stack", ariaLabel: "Live picture" }, switcher, watched), side);
}

/** @param {Device} device @param {string} name @param {AbortSignal} signal */
function cameraView(device, name, signal) {
  const camera = () => device.status?.cameras?.find((other) => other.name === name);
  /** @type {Face[]} */
  let faces = [];
  let drawn = false;
  /** @param {Face} [face] */
  const enrol = (face) =>
    enrolFromPicture(() => download(url`cameras/${name}/picture`), { near: face?.box, retake: true });

  const canvas = h("canvas", { className: "layer", role: "img", ariaLabel: `What ${name} sees` });
  const areas = new AreaEditor(name, device, (editing) => {
    stage.faceLayer.hidden = editing;
    inView.hidden = editing;
  });
  const stage = new Stage([canvas, areas.layer], (index) => enrol(faces[index]).catch(complain));
  const list = h("ul", "list");
  const showFaces = redrawer(list, describeFaces);
  const actions = h(
    "div",
    "row wrap spread",
    button("Zones and masks", () => areas.edit(), { symbol: "area" }),
    button("Enrol", () => enrol(), { look: "primary", symbol: "plus" }),
  );
  const inView = h(
    "section",
    "card stack in-view",
    h("div", "row wrap", h("h2", "grow nowrap", "In view"), actions),
    list,
  );

  async function showNextFrame() {
    /** @type {View} */
    const view = await ask("GET", url`cameras/${name}/view`, { signal });
    const image = h("img", { src: `data:image/jpeg;base64,${view.jpeg}` });
    await image.decode();
    Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d")?.drawImage(image, 0, 0);
    faces = view.faces.toSorted((a, b) => a.box[0] - b.box[0]);
    stage.resize(view.width, view.height);
    stage.mark(faces.map((face) => ({ box: face.box, label: labelOf(face), look: face.decision })));
    stage.cover();
    drawn = true;
    showFaces(faces);
  }

  /** @param {unknown} problem */
  function showProblem(problem) {
    const waits = !device.status?.paused && camera()?.push;
    if (waits && drawn) return; // Its last picture stays, to draw zones on.
    const idle = device.status?.paused ? "paused" : waits ? "waiting for a posted picture" : undefined;
    stage.mark([]);
    stage.cover(sentence(idle ?? camera()?.error ?? problem));
    showFaces(null);
  }

  stage.cover(camera()?.error ? sentence(camera()?.error) : "Waiting for the camera…");
  showFaces(null);
  device.watch(signal, () => areas.show(camera()?.areas ?? {}));
  repeat(signal, 0, showNextFrame, showProblem);
  return h("div", "stack", stage.element, inView, areas.panel);
}

/** @param {Face} face */
function labelOf(face) {
  return face.decision === "unclear" && face.reason ? capitalised(face.reason) : nameOf(face);
}

/** @param {Face[] | null} faces null without a picture */
function describeFaces(faces) {
  if (!faces) return [h("li", "muted", "No picture.")];
  if (faces.length === 0) return [h("li", "muted", "Nobody. When a face appears, tap it to enrol that person.")];
  return faces.map((face) => item(labelOf(face), sizeAndPose(face), badge(toneOf(face), face.decision)));
}
