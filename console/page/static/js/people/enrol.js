// Enrolment: choosing the face in a picture, and giving it a name.

import { ApiError, ask, url } from "../lib/api.js";
import { button, chooseFile, Dialog, field, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { showBlob } from "../lib/photos.js";
import { Stage } from "../lib/stage.js";
import { sizeAndPose } from "../lib/words.js";

const maxSuggestions = 500;

/**
 * Adds a name field and the Enrol button to a dialog. When the device objects that the face
 * resembles someone else, it says so and offers to insist.
 * @param {Dialog} dialog
 * @param {{name?: string, before?: import("../lib/dom.js").Child}} options
 * @param {(name: string, force: boolean) => Promise<Person>} enrol
 * @returns {{input: HTMLInputElement, reset: () => void}} reset withdraws that offer
 */
export function addNaming(dialog, { name = "", before }, enrol) {
  const input = h("input", { value: name, required: true, autocomplete: "off", autocapitalize: "words", dir: "auto" });
  const suggestions = h("datalist", { id: "names" });
  input.setAttribute("list", suggestions.id);
  ask("GET", "people").then(
    (/** @type {Person[]} */ people) =>
      fill(suggestions, ...people.slice(0, maxSuggestions).map((person) => h("option", { value: person.name }))),
    () => {}, // The name can still be typed.
  );

  /** @param {boolean} force */
  async function submit(force) {
    try {
      const person = await enrol(input.value, force);
      dialog.close();
      toast(person.photos.length > 1 ? `Photo added to ${person.name}.` : `${person.name} is enrolled.`);
    } catch (problem) {
      // Not the form's own button, so that a second Enter cannot insist by accident.
      const insist = button("Enrol anyway", () => submit(true), { look: "danger" });
      if (problem instanceof ApiError && problem.code === "needs_force") dialog.setActions(before, insist, confirm);
      throw problem;
    }
  }
  const confirm = dialog.submitButton("Enrol", () => submit(false));
  const reset = () => {
    dialog.showProblem();
    dialog.setActions(before, confirm);
  };
  input.oninput = reset;
  reset();
  dialog.body.append(field("Name", input), suggestions);
  return { input, reset };
}

/**
 * Asks for a photo, then goes on as enrolFromPicture.
 * @param {() => unknown} afterwards
 * @param {Person} [person] to whom it is added
 */
export function enrolFromFile(afterwards, person) {
  const name = person?.name;
  chooseFile("image/*,.heic,.heif", (file) => enrolFromPicture(async () => file, { name }).then(afterwards));
}

/**
 * Shows a picture with its faces, to enrol the one that is tapped.
 * @param {() => Promise<Blob>} take gives the picture
 * @param {{name?: string, near?: Box, retake?: boolean}} options near is where a face was tapped before
 * @returns {Promise<void>} when the dialog has closed
 */
export function enrolFromPicture(take, { name, near, retake }) {
  const dialog = new Dialog(name ? `Add a photo of ${name}` : "Enrol a person");
  /** @type {Blob | undefined} */
  let picture;
  /** @type {Face[]} */
  let faces = [];
  let chosen = -1;

  const image = h("img", { className: "layer", alt: "The picture to enrol from", hidden: true });
  const stage = new Stage([image], choose);
  const hint = h("p", { className: "muted", role: "status" });
  dialog.body.append(stage.element, hint);
  const again = retake && button("Take again", look, { symbol: "camera" });
  const naming = addNaming(dialog, { name, before: again }, async (typed, force) => {
    const face = faces[chosen];
    if (!face) throw new Error(faces.length > 0 ? "tap the face to enrol" : "there is no face to enrol");
    const [x, y, width, height] = face.box;
    const at = `${Math.round(x + width / 2)},${Math.round(y + height / 2)}`;
    return ask("POST", url`people?name=${typed}&at=${at}&force=${force}`, { body: picture });
  });

  /** @param {number} index */
  function choose(index) {
    chosen = index;
    stage.mark(
      faces.map((face, i) => ({
        box: face.box,
        label: face.name ?? `Face ${i + 1}`,
        look: i === index ? "chosen" : "",
      })),
    );
    hint.textContent =
      hintFor(faces, index) + (image.hidden && faces.length > 0 ? " (this browser cannot show the photo)" : "");
    naming.reset();
    if (index >= 0 && !name) naming.input.focus({ preventScroll: true });
  }

  async function look() {
    faces = [];
    choose(-1);
    hint.textContent = "";
    stage.cover("Looking for faces…");
    try {
      picture = await take();
      /** @type {{faces: Face[]}} */
      const found = await ask("POST", "identify", { body: picture });
      faces = found.faces;
      await showPicture(stage, image, picture, faces);
      choose(near ? nearest(faces, near) : faces.length === 1 ? 0 : -1);
      stage.cover();
    } catch (problem) {
      stage.cover("No picture");
      dialog.showProblem(problem);
    }
  }

  look();
  return dialog.closed;
}

/** @param {Stage} stage @param {HTMLImageElement} image @param {Blob} picture @param {Face[]} faces */
async function showPicture(stage, image, picture, faces) {
  try {
    await showBlob(image, picture);
    image.hidden = false;
    stage.resize(image.naturalWidth, image.naturalHeight);
  } catch {
    // The device reads formats that this browser cannot draw. The boxes still show who stands where.
    image.hidden = true;
    const extent = (/** @type {0 | 1} */ axis) => Math.max(1, ...faces.map(({ box }) => box[axis] + 2 * box[2]));
    stage.resize(extent(0), extent(1));
    stage.element.hidden = faces.length < 2;
  }
}

/** @param {Face[]} faces @param {number} chosen */
function hintFor(faces, chosen) {
  const face = faces[chosen];
  if (faces.length === 0) return "No face was found. Use a well-lit picture in which the person faces the camera.";
  if (!face) return "Tap the face to enrol.";
  return `${sizeAndPose(face)}${face.name ? ` · already known as ${face.name}` : ""}`;
}

/**
 * Finds the face that stood at a box a moment ago.
 * @param {Face[]} faces
 * @param {Box} box
 * @returns {number} its index, or -1 if it has gone
 */
function nearest(faces, [x, y, size]) {
  const distances = faces.map(({ box }) => Math.hypot(box[0] - x, box[1] - y));
  const least = Math.min(...distances);
  return least < size ? distances.indexOf(least) : -1;
}
