// Enrolment: choosing the face in a photo or in a camera's frame.

import { ask, url } from "../lib/api.js";
import { button, chooseFile, Dialog } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { jpegAddress } from "../lib/photos.js";
import { faceAt, Stage } from "../lib/stage.js";
import { sentence, sizeAndPose } from "../lib/words.js";
import { addNaming } from "./naming.js";

const photoTypes = "image/*,.heic,.heif";

/**
 * Asks for a photo, and enrols the face in it that is tapped.
 * @param {() => unknown} afterwards
 * @param {Person} [person] to whom it is added
 */
export function enrolFromFile(afterwards, person) {
  chooseFile(photoTypes, async (first) => {
    /** @param {File} body */
    const use = (body) => chooser.look((signal) => ask("POST", "offer", { body, signal }), onlyUsable);
    const another = button("Another photo", () => chooseFile(photoTypes, use));
    const chooser = new FaceChooser(another, person);
    use(first);
    await chooser.dialog.closed;
    return afterwards();
  });
}

/**
 * Enrols from a camera's next frame, or from the very frame in which a face was tapped.
 * @param {string} camera
 * @param {{frame: string, box: Box}} [tapped] frame is the query that fetched it
 * @returns {Promise<void>} once the frame has been fetched
 */
export function enrolFromCamera(camera, tapped) {
  /** @param {string} query @returns {(signal: AbortSignal) => Promise<Offer>} */
  const take = (query) => (signal) =>
    ask("GET", `${url`cameras/${camera}/offer`}?${query}`, { signal, within: 30_000 });
  // People have moved by then, so the choice is the owner's again.
  const again = button("Take again", () => chooser.look(take(""), () => -1), { symbol: "camera" });
  const chooser = new FaceChooser(again);
  if (!tapped) return chooser.look(take(""), onlyUsable);
  const [x, y, width, height] = tapped.box;
  return chooser.look(take(tapped.frame), (faces) => faceAt(faces, x + width / 2, y + height / 2));
}

/** @param {OfferedFace[]} faces */
function onlyUsable(faces) {
  const usable = faces.filter((face) => !face.refusal);
  return usable.length === 1 ? faces.findIndex((face) => !face.refusal) : faces.length === 1 ? 0 : -1;
}

/** A dialog that shows a picture with its faces, and enrols the chosen one. */
class FaceChooser {
  /** @type {OfferedFace[]} */
  #faces = [];
  #chosen = -1;
  #looking = new AbortController();
  #image = h("img", { className: "layer", alt: "The picture to enrol from" });
  #stage = new Stage([this.#image], (index) => this.#choose(index), { tags: false });
  #strip = h("div", "strip");
  #hint = h("p", { className: "muted", role: "status" });
  #naming;

  /** @param {HTMLElement} another gets another picture @param {Person} [person] */
  constructor(another, person) {
    this.dialog = new Dialog(person ? `Add a photo of ${person.name}` : "Enrol a person");
    this.dialog.closed.then(() => this.#looking.abort());
    this.dialog.body.append(this.#stage.element, this.#strip, this.#hint);
    this.#naming = addNaming(this.dialog, { person, before: another }, (...how) => this.#enrol(...how));
  }

  /**
   * Shows another picture. The name that was typed stays.
   * @param {(signal: AbortSignal) => Promise<Offer>} take
   * @param {(faces: OfferedFace[]) => number} suggest which face to begin with, or -1
   */
  async look(take, suggest) {
    this.#looking.abort();
    this.#looking = new AbortController();
    const { signal } = this.#looking;
    this.#show([], -1);
    this.#hint.textContent = "";
    this.#image.hidden = true;
    this.#stage.cover("Looking for faces…");
    try {
      const { width, height, faces, jpeg } = await take(signal);
      Object.assign(this.#image, { src: jpegAddress(jpeg), hidden: false });
      this.#stage.resize(width, height);
      this.#stage.cover();
      this.#show(faces, suggest(faces));
    } catch (problem) {
      if (signal.aborted) return;
      this.#stage.cover("No picture");
      this.dialog.showProblem(problem);
    }
  }

  /** @param {OfferedFace[]} faces @param {number} chosen */
  #show(faces, chosen) {
    this.#faces = faces;
    const thumb = (/** @type {OfferedFace} */ face, /** @type {number} */ index) => {
      const image = h("span", "photo", h("img", { className: "near", alt: "", src: jpegAddress(face.crop) }));
      const className = face.refusal ? "refused" : "";
      const caption = h("span", { className: "clip", dir: "auto" }, face.name ?? `Face ${index + 1}`);
      return h("button", { type: "button", className, onclick: () => this.#choose(index) }, image, caption);
    };
    fill(this.#strip, ...faces.map(thumb)).hidden = faces.length < 2;
    this.#choose(chosen);
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    const face = this.#faces[index];
    const lookOf = (/** @type {OfferedFace} */ other) => (other.refusal ? "refused" : other === face ? "chosen" : "");
    this.#stage.mark(this.#faces.map((other) => ({ box: other.box, label: "", look: lookOf(other) })));
    for (const [i, thumb] of [...this.#strip.children].entries()) thumb.ariaPressed = String(i === index);
    this.#strip.children[index]?.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#hint.textContent = hintFor(this.#faces, face);
    this.#hint.className = face?.refusal ? "notice warn" : "muted";
    this.#naming.reset();
    if (face && !face.refusal && !this.#naming.input.value) this.#naming.input.focus({ preventScroll: true });
  }

  /** @param {string} name @param {boolean} force @param {Person} [person] @returns {Promise<Person>} */
  async #enrol(name, force, person) {
    const face = this.#faces[this.#chosen];
    if (!face) throw new Error(this.#faces.length > 0 ? "tap the face to enrol" : "there is no face to enrol");
    if (face.refusal) throw new Error("choose another face, or another picture");
    const body = new Blob([Uint8Array.from(atob(face.crop), (byte) => byte.charCodeAt(0))]);
    const { width, height } = await createImageBitmap(body);
    const path = person ? url`people/${person.id}/photos?` : url`people?name=${name}&`;
    return ask("POST", `${path}at=${width >> 1},${height >> 1}&force=${force}`, { body });
  }
}

/** @param {OfferedFace[]} faces @param {OfferedFace} [face] */
function hintFor(faces, face) {
  if (faces.length === 0) return "No face was found. Use a well-lit picture in which the person faces the camera.";
  if (!face) return "Tap the face to enrol.";
  if (face.refusal) return sentence(face.refusal);
  return `${sizeAndPose(face)}${face.name ? ` · already known as ${face.name}` : ""}`;
}
