// One person: their photos and counter-examples, their name and traits, and removal.

import { showReceipts } from "../fleet/tab.js";
import { ask, send, url } from "../lib/api.js";
import { button, complain, confirmThen, Dialog, field, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { photo, photoPath } from "../lib/photos.js";
import { when } from "../lib/words.js";
import { enrolFromFile } from "./enrol.js";
import { editTraits, mergeAway, traitBadges } from "./traits.js";

/** @param {Person} person @param {() => Promise<void>} changed */
export function showPerson(person, changed) {
  const dialog = new Dialog(person.name);
  const path = url`people/${person.id}`;

  async function reload() {
    person = await ask("GET", path);
    draw();
  }

  /** @param {Photo[]} photos @param {string} kind @param {boolean} deletable */
  function thumbs(photos, kind, deletable) {
    const thumb = (/** @type {Photo} */ { id, added }) => {
      const where = photoPath(person.id, id);
      const question = { title: `Delete this ${kind}?`, body: ["It is erased from the device."], verb: "Delete" };
      const remove = () => confirmThen({ ...question, danger: true }, () => send("DELETE", where)).then(reload);
      const control = deletable && button(`Delete ${kind}`, remove, { symbol: "bin", symbolOnly: true });
      return h("div", "thumb", photo(where, `Added ${when(added)}`), control);
    };
    return h("div", "thumbs", ...photos.map(thumb));
  }

  function draw() {
    const counters = person.counter_examples ?? [];
    dialog.heading.textContent = person.name;
    const edit = button("Groups and dates", () => editTraits(person).then(reload));
    const merge = button("Merge", async () => (await mergeAway(person)) && dialog.close());
    const photos = thumbs(person.photos, "photo", person.photos.length > 1);
    fill(dialog.body, traitBadges(person), photos, h("div", "row wrap", edit, merge));
    if (counters.length === 0) return;
    const explanation = h("p", "muted small", "Counter-examples: faces like these never get this name.");
    dialog.body.append(
      h("div", "", h("strong", "", "Not this person"), explanation),
      thumbs(counters, "counter-example", true),
    );
  }

  async function rename() {
    const name = h("input", { value: person.name, required: true, dir: "auto" });
    const question = { title: "Rename", body: [field("Name", name)], verb: "Rename" };
    await confirmThen(question, () => send("PATCH", path, { body: { name: name.value } }));
    await reload();
  }

  async function remove() {
    const body = ["Their name, photos and visits are erased here and on any device of its fleet. Backups stay."];
    const question = { title: `Remove ${person.name}?`, body, verb: "Remove", danger: true };
    if (!(await confirmThen(question, () => send("DELETE", path)))) return;
    dialog.close();
    toast(`${person.name} is removed.`);
    await showReceipts(person.name);
  }

  dialog.setActions(
    button("Remove", remove, { look: "danger" }),
    button("Rename", rename),
    button("Add photo", () => enrolFromFile(reload, person), { symbol: "plus" }),
  );
  draw();
  dialog.closed.then(changed).catch(complain);
}
