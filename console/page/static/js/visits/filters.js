// Narrows the history by time, person, camera, zone and decision.

import { ask } from "../lib/api.js";
import { field } from "../lib/controls.js";
import { fill, h } from "../lib/dom.js";
import { byName } from "../lib/search.js";

/** @param {HTMLSelectElement} select @param {string} all @param {[value: string, label: string][]} choices */
function offer(select, all, choices) {
  if (select.dataset.choices === JSON.stringify(choices)) return;
  select.dataset.choices = JSON.stringify(choices);
  const chosen = select.value;
  fill(select, h("option", { value: "" }, all), ...choices.map(([value, label]) => h("option", { value }, label)));
  select.value = choices.some(([value]) => value === chosen) ? chosen : "";
}

/** @param {import("../lib/feeds.js").Device} device @param {AbortSignal} signal @param {() => unknown} changed */
export function historyFilters(device, signal, changed) {
  const [person, camera, zone, decision] = [h("select"), h("select"), h("select"), h("select")];
  const [since, until] = [h("input", { type: "date" }), h("input", { type: "date" })];
  const controls = { since, until, person, camera, zone, decision };
  const labels = ["From", "To", "Person", "Camera", "Zone", "Decision"];
  const fields = Object.values(controls).map((control, i) => field(labels[i] ?? "", control));
  const summary = h("summary", "", "Filters");
  const element = h("details", "card", summary, h("div", "filters", ...fields));
  const query = () =>
    Object.fromEntries(Object.entries(controls).flatMap(([k, { value }]) => (value ? [[k, value]] : [])));
  element.onchange = () => {
    const set = Object.keys(query()).length;
    summary.textContent = set > 0 ? `Filters (${set})` : "Filters";
    changed();
  };

  async function offerPeople() {
    /** @type {Person[]} */
    const people = await ask("GET", "people", { signal });
    const before = person.value;
    offer(
      person,
      "Everyone",
      people.sort(byName).map(({ id, name }) => [id, name]),
    );
    if (person.value !== before) element.dispatchEvent(new Event("change"));
  }
  /** @param {string[]} names @returns {[string, string][]} */
  const plain = (names) => [...new Set(names)].map((name) => [name, name]);
  device.watch(signal, ({ cameras = [] }) => {
    offer(camera, "All", plain(cameras.map(({ name }) => name)));
    offer(zone, "All", plain(cameras.flatMap(({ areas }) => areas.zones ?? []).map(({ name }) => name)));
  });
  offer(decision, "All", plain(["known", "unknown", "unclear"]));
  /** Brings the list of people up to date, while it is in use. */
  const refresh = async () => (element.open || person.value ? offerPeople() : undefined);
  element.ontoggle = () => device.visitsChanged();
  return { element, query, refresh };
}
