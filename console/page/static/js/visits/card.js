// One visit: the face as seen, its frontal view and the enrolled photo, and how to correct it.

import { ask, send, url } from "../lib/api.js";
import { button, confirmThen, Dialog, toast } from "../lib/controls.js";
import { badge, h } from "../lib/dom.js";
import { noPhoto, photo, photoPath } from "../lib/photos.js";
import { capitalised, nameOf, sizeAndPose, toneOf, when } from "../lib/words.js";
import { addNaming } from "../people/enrol.js";

/** @param {Visit} visit */
function triptych(visit) {
  /** @param {string} caption @param {string} [path] @param {string} [look] */
  const figure = (caption, path, look) =>
    h("figure", "", path ? photo(path, caption, look) : noPhoto(), h("figcaption", "clip", caption));
  const likeness = visit.decision === "known" ? "Enrolled" : `Nearest: ${visit.candidate}`;
  return h(
    "div",
    "triptych",
    figure("As seen", url`visits/${visit.id}/face`, "near"),
    figure("Frontal view", url`visits/${visit.id}/frontal`),
    visit.person && visit.photo && visit.decision !== "unknown"
      ? figure(likeness, photoPath(visit.person, visit.photo), "near")
      : figure("No match"),
  );
}

const storedAs = { photo: "You enrolled this picture.", counter_example: "You marked this as not this person." };

/** @param {Visit} visit */
export function visitSummary(visit) {
  const name = h("strong", "grow clip", h("bdi", "", nameOf(visit)));
  const time = h("time", { className: "muted small nowrap", dateTime: visit.time }, when(visit.time));
  return [h("div", "row", name, time, badge(toneOf(visit), visit.decision)), triptych(visit)];
}

/** @param {Visit} visit @param {import("../lib/feeds.js").Device} device */
export function visitCard(visit, device) {
  const place = [visit.camera, ...(visit.zones ?? [])].join(", ");
  const score = visit.person ? ` · score ${visit.score.toFixed(1)}` : "";
  const changed = () => device.visitsChanged();
  const named = visit.decision !== "unknown" && visit.person;
  const actions = h(
    "div",
    "row wrap spread visit-actions",
    named && !visit.stored && button("Not this person", () => reject(visit).then(changed)),
    visit.stored !== "photo" && button("Enrol as…", () => enrolAs(visit).then(changed)),
  );
  return h(
    "article",
    "card stack visit",
    ...visitSummary(visit),
    visit.reason && h("p", "small", capitalised(visit.reason)),
    h("p", "muted small", sizeAndPose(visit), h("br"), place + score),
    visit.stored && h("p", "notice small", storedAs[visit.stored]),
    actions,
  );
}

/** @param {Visit} visit */
async function reject(visit) {
  const name = visit.candidate;
  const effect = `This picture is stored as a counter-example, so that faces like it are not called ${name}.`;
  const question = { title: `Not ${name}?`, body: [triptych(visit), effect], verb: "Not this person" };
  const store = () => send("POST", url`visits/${visit.id}/counter-example`, { body: { name } });
  if (await confirmThen(question, store)) toast(`Noted. To undo it, open ${name} under People.`);
}

/** @param {Visit} visit */
function enrolAs(visit) {
  const dialog = new Dialog("Enrol this visitor");
  dialog.body.append(
    triptych(visit),
    h("p", "muted", "Give a new name, or an enrolled one to add this picture to it."),
  );
  const enrol = (/** @type {string} */ name, /** @type {boolean} */ force) =>
    ask("POST", url`visits/${visit.id}/enroll?force=${force}`, { body: { name } });
  addNaming(dialog, {}, enrol).input.focus();
  return dialog.closed;
}
