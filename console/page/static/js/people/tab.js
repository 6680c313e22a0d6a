// People: everyone who is enrolled, with backup and restore.

import { ask } from "../lib/api.js";
import { button, chooseFile } from "../lib/controls.js";
import { emptyState, fill, h, redrawer } from "../lib/dom.js";
import { keepFresh } from "../lib/feeds.js";
import { noPhoto, photo, photoPath } from "../lib/photos.js";
import { byName, matcher } from "../lib/search.js";
import { count } from "../lib/words.js";
import { backUp, restore } from "./backup.js";
import { enrolFromFile } from "./enrol.js";
import { showPerson } from "./person.js";

const pageSize = 60;
const searchFrom = 12;

/** @param {import("../lib/feeds.js").Device} _device @param {AbortSignal} signal */
export function peopleTab(_device, signal) {
  /** @type {Person[]} */
  let people = [];
  let shown = pageSize;
  const total = h("p", "muted small");
  const search = h("input", { type: "search", placeholder: "Search", ariaLabel: "Search people", hidden: true });
  const results = h("div");
  const more = button("Show more", () => show(shown + pageSize));
  more.hidden = true;

  const showTiles = redrawer(results, (/** @type {Person[] | null} */ found) => {
    if (!found)
      return [
        emptyState(
          "people",
          "Nobody is enrolled yet",
          "One photo from the front is enough. Upload it, or tap a face under Live.",
        ),
      ];
    if (found.length === 0) return [emptyState("people", "Nobody by that name", "Try a part of the name.")];
    return [h("div", "tiles", ...found.map((person) => tile(person, reload)))];
  });

  /** @param {number} limit */
  function show(limit) {
    shown = limit;
    const wanted = matcher(search.value);
    const found = people.filter((person) => wanted(person.name));
    showTiles(people.length > 0 ? found.slice(0, shown) : null);
    more.hidden = found.length <= shown;
    search.hidden = people.length < searchFrom && !search.value;
    total.textContent = `${count(people.length, "person", "people")} enrolled`;
  }

  const reload = keepFresh(signal, 3000, async () => {
    people = await ask("GET", "people", { signal });
    people.sort(byName);
    show(shown);
  });

  search.oninput = () => show(pageSize);

  const actions = h(
    "div",
    "row wrap spread",
    button("Back up", backUp, { symbol: "down" }),
    button("Restore", () => chooseFile("", (file) => restore(file).then(reload)), { symbol: "up" }),
    button("Enrol", () => enrolFromFile(reload), { look: "primary", symbol: "plus" }),
  );
  const heading = h("div", "row wrap", h("div", "grow nowrap", h("h1", "", "People"), total), actions);
  return h("div", "stack", heading, search, results, more);
}

/** @param {Person} person @param {() => Promise<void>} reload */
function tile(person, reload) {
  const [first] = person.photos;
  return fill(
    h("button", { type: "button", className: "card tile", onclick: () => showPerson(person, reload) }),
    first ? photo(photoPath(person.id, first.id), "") : noPhoto(),
    h("strong", { className: "tile-text", dir: "auto" }, person.name),
    h("span", "tile-text muted small", count(person.photos.length, "photo")),
  );
}
