// Giving a face a name, without mixing up two people who share one.

import { ApiError, ask, url } from "../lib/api.js";
import { button, field, toast } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { photo, photoPath } from "../lib/photos.js";

/** @import { Dialog } from "../lib/controls.js" */
/** @import { Child } from "../lib/dom.js" */

const maxSuggestions = 500;

/** @param {string} who a name or an ID @returns {Promise<Person | undefined>} */
async function find(who) {
  try {
    return await ask("GET", url`people/${who}`);
  } catch (problem) {
    if (!(problem instanceof ApiError && problem.code === "not_found")) throw problem;
  }
}

/** @param {Person} after @param {Person} [before] */
function outcome(after, before) {
  if (!before) return `${after.name} is enrolled.`;
  const isNew = (/** @type {Photo} */ { id }) => !before.photos.some((old) => old.id === id);
  return after.photos.some(isNew) ? `Photo added to ${after.name}.` : `${after.name} has this photo already.`;
}

/**
 * Adds a name field and the Enrol button to a dialog. A name in use is asked about, and when the device
 * objects that the face resembles someone else, it says so and offers to insist.
 * @param {Dialog} dialog
 * @param {{person?: Person, before?: Child}} options with a person, no name is asked for
 * @param {(name: string, force: boolean, person?: Person) => Promise<Person>} enrol person is whom to add the face to
 * @returns {{input: HTMLInputElement, reset: () => void}} reset withdraws those offers
 */
export function addNaming(dialog, { person, before }, enrol) {
  const input = h("input", { required: true, autocomplete: "off", autocapitalize: "words", dir: "auto" });
  const suggestions = h("datalist", { id: "names" });
  const question = h("div", { className: "notice warn row namesake", role: "alert" });
  input.setAttribute("list", suggestions.id);

  /** @param {Person | undefined} to @param {boolean} force */
  async function submit(to, force) {
    try {
      const enrolled = await enrol(input.value, force, to);
      dialog.close();
      const alike = ` They look like ${enrolled.looks_like}. Where the two cannot be told apart, both are unclear.`;
      toast(outcome(enrolled, to) + (enrolled.looks_like ? alike : ""));
    } catch (problem) {
      reset();
      // Not the form's own button, so that a second Enter cannot insist by accident.
      const insist = button(to ? "Add it anyway" : "Enrol anyway", () => submit(to, true), { look: "danger" });
      if (problem instanceof ApiError && problem.code === "needs_force")
        dialog.setActions(insist, to && !person ? someoneElse(to) : before);
      dialog.showProblem(problem);
    }
  }

  /** @param {Person} namesake */
  function someoneElse({ name }) {
    async function suggest() {
      let number = 2;
      while (await find(`${name} ${number}`)) number++;
      input.value = `${name} ${number}`;
      reset();
      input.focus();
      input.setSelectionRange(name.length + 1, input.value.length);
    }
    return button("Someone else: use another name", suggest, { look: "primary" });
  }

  async function start() {
    if (person) return submit((await find(person.id)) ?? person, false);
    const namesake = await find(input.value);
    if (!namesake) return submit(undefined, false);
    const [first] = namesake.photos;
    const text = h("p", "grow", h("bdi", "", namesake.name), " is enrolled already. Is this the same person?");
    fill(question, first && photo(photoPath(namesake.id, first.id), "Enrolled", "near"), text).hidden = false;
    dialog.setActions(
      button("Same person: add the photo", () => submit(namesake, false)),
      someoneElse(namesake),
    );
  }

  const confirm = dialog.submitButton(person ? "Add photo" : "Enrol", start);
  function reset() {
    question.hidden = true;
    dialog.showProblem();
    dialog.setActions(before, confirm);
  }
  input.oninput = reset;
  reset();
  if (person) return { input, reset };
  dialog.body.append(field("Name", input), suggestions, question);
  ask("GET", "people").then(
    (/** @type {Person[]} */ people) =>
      fill(suggestions, ...people.slice(0, maxSuggestions).map(({ name }) => h("option", { value: name }))),
    () => {}, // The name can still be typed.
  );
  return { input, reset };
}
