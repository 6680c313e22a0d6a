// Live: a camera's picture, the faces in it, and the latest visits.

import { ask, url } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { badge, emptyState, fill, h, item, redrawer } from "../lib/dom.js";
import { repeat, sleep } from "../lib/feeds.js";
import { jpegAddress } from "../lib/photos.js";
import { Stage } from "../lib/stage.js";
import { capitalised, duration, nameOf, sentence, sizeAndPose, toneOf } from "../lib/words.js";
import { enrolFromCamera } from "../people/enrol.js";
import { guide } from "../settings/guide.js";
import { latestVisits } from "../visits/tab.js";
import { aimCard } from "./aim.js";
import { AreaEditor } from "./areas.js";

/** @import { Device } from "../lib/feeds.js" */

/** A frame older than this, in milliseconds, is no longer live. */
const liveFor = 3000;

/** @param {Device} device @param {AbortSignal} signal */
export function liveTab(device, signal) {
  const switcher = h("div", "row wrap");
  const watched = h("div");
  let name = localStorage.getItem("camera") ?? "";
  let listed = "";
  let watching = new AbortController();
  signal.addEventListener("abort", () => watching.abort());

  /** @param {string[]} names @param {string} chosen */
  function watch(names, chosen) {
    name = chosen;
    listed = JSON.stringify(names);
    localStorage.setItem("camera", chosen);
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
    if (names[0] === undefined) fill(watched, emptyState("camera", "No camera", "Add one under Settings."));
    else if (JSON.stringify(names) !== listed) watch(names, names.includes(name) ? name : names[0]);
  });
  const side = latestVisits(device, signal);
  const picture = h("section", { className: "stack", ariaLabel: "Live picture" }, switcher, watched);
  return h("div", "live", h("div", "stack", guide(device, signal), picture), side);
}

/** @param {Device} device @param {string} name @param {AbortSignal} signal */
function cameraView(device, name, signal) {
  const camera = () => device.status?.cameras?.find((other) => other.name === name);
  const viewer = crypto.getRandomValues(new Uint32Array(1)).join("");
  let asked = 0;
  /** What is on the screen, and the query that fetched it. */
  let shown = { frame: "", faces: /** @type {Face[]} */ ([]), at: Date.now() };
  /** The picture stands still under a finger, and until the device has taken that frame to enrol from. */
  let held = Promise.resolve();
  let pressedUntil = 0;

  const canvas = h("canvas", { className: "layer", role: "img", ariaLabel: `What ${name} sees` });
  const areas = new AreaEditor(name, device, (editing) => {
    stage.faceLayer.hidden = editing;
    inView.hidden = editing;
  });
  const stage = new Stage([canvas, areas.layer], (index) => {
    const box = shown.faces[index]?.box;
    if (box) held = enrolFromCamera(name, { frame: shown.frame, box });
  });
  stage.faceLayer.onpointerdown = () => {
    pressedUntil = Date.now() + liveFor / 2;
  };
  stage.faceLayer.onpointerup = () => {
    pressedUntil = Date.now() + 100; // until its click
  };
  const list = h("ul", "list");
  const showFaces = redrawer(list, describeFaces);
  const actions = h(
    "div",
    "row wrap spread",
    button("Zones and masks", () => areas.edit(), { symbol: "area" }),
    button("Enrol", () => enrolFromCamera(name), { look: "primary", symbol: "plus" }),
  );
  const inView = h(
    "section",
    "card stack in-view",
    h("div", "row wrap", h("h2", "grow nowrap", "In view"), actions),
    list,
  );

  /** @type {unknown} */
  let failure;

  async function showNextFrame() {
    const frame = url`viewer=${viewer}&frame=${++asked}`;
    /** @type {View} */
    const view = await ask("GET", `${url`cameras/${name}/view`}?${frame}`, { signal });
    const at = Date.now();
    const image = h("img", { src: jpegAddress(view.jpeg) });
    await image.decode();
    while (Date.now() < pressedUntil) await sleep(50);
    await held;
    if (Date.now() - at > liveFor) return;
    Object.assign(canvas, { width: image.width, height: image.height }).getContext("2d")?.drawImage(image, 0, 0);
    const faces = view.faces.toSorted((a, b) => a.box[0] - b.box[0]);
    shown = { frame, faces, at };
    failure = undefined;
    stage.resize(view.width, view.height);
    stage.mark(faces.map((face) => ({ box: face.box, label: labelOf(face), look: face.decision })));
    stage.cover();
    showFaces(faces);
  }

  /** Takes the names off a picture that is no longer live, also while its request still hangs. */
  function showAge() {
    const age = Date.now() - shown.at;
    if (!failure && age <= liveFor) return;
    stage.mark([]);
    const old = duration(Math.floor(age / 1000));
    const waits = !device.status?.paused && camera()?.push;
    const idle = device.status?.paused ? "paused" : waits ? "waiting for a posted picture" : undefined;
    // A posted picture stays, to draw zones on.
    const stays = waits && shown.frame;
    stage.cover(stays ? undefined : sentence(idle ?? camera()?.error ?? failure ?? `no picture for ${old}`));
    showFaces(stays ? `This picture was posted ${old} ago.` : "No picture.");
  }

  /** @param {unknown} problem */
  function showProblem(problem) {
    failure = problem;
    showAge();
  }

  const ageing = setInterval(showAge, 250);
  signal.addEventListener("abort", () => clearInterval(ageing));
  stage.cover(camera()?.error ? sentence(camera()?.error) : "Waiting for the camera…");
  showFaces("No picture.");
  const aim = aimCard();
  device.watch(signal, () => {
    areas.show(camera()?.areas ?? {});
    aim.show(camera()?.aim);
  });
  repeat(signal, 0, showNextFrame, showProblem);
  return h("div", "stack", stage.element, inView, areas.panel, aim.element);
}

/** @param {Face} face */
function labelOf(face) {
  return face.decision === "unclear" && face.reason ? capitalised(face.reason) : nameOf(face);
}

/** @param {Face[] | string} faces or why there are none to tell of */
function describeFaces(faces) {
  if (typeof faces === "string") return [h("li", "muted", faces)];
  if (faces.length === 0) return [h("li", "muted", "Nobody. When a face appears, tap it to enrol that person.")];
  return faces.map((face) => item(labelOf(face), sizeAndPose(face), badge(toneOf(face), face.decision)));
}
