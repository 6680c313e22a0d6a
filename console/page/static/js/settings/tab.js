// Settings: what the owner can change without editing a file.

import { ask } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, item, redrawer } from "../lib/dom.js";
import { keepFresh } from "../lib/feeds.js";
import { capitalised } from "../lib/words.js";
import { Form, valueAt } from "./form.js";
import * as parts from "./parts.js";

/** @param {[string, string][]} choices @param {string} value */
function labelOf(choices, value) {
  return choices.find(([choice]) => choice === value)?.[1] ?? value;
}

/** @param {SettingsValues} rule */
function whom({ on, people, groups = [], cameras, zones }) {
  const kind = labelOf(parts.visitKinds, on ?? "Anyone, once decided");
  return [kind, ...people, ...groups, ...cameras, ...zones].join(" · ");
}

/**
 * Each card's title, its form, what it says while its list is empty, and a line's title and details.
 * @type {[string, import("./form.js").Part, string, (value: SettingsValues) => [string, string]][]}
 */
const cards = [
  ["Cameras", parts.camera, "", ({ name, source }) => [name, source]],
  [
    "Notifications",
    parts.notification,
    "None. Add one to hear of visits on your phone.",
    (hook) => [hook.url.replace(/\/\*\*\*\w+$/, ""), whom(hook)],
  ],
  ["MQTT broker", parts.broker, "", ({ url }) => [url || "None", "For Home Assistant and other automations"]],
  ["Pin rules", parts.pinRule, "None. Add one for a chime or a light, never a lock.", (rule) => [rule.pin, whom(rule)]],
  [
    "Recognition",
    parts.recognition,
    "",
    ({ strictness, picture_check }) => [
      capitalised(strictness),
      picture_check ? "Looks for prints and screens" : "Does not look for prints and screens",
    ],
  ],
  [
    "History",
    parts.history,
    "",
    ({ keep, keep_pictures }) => [
      `Visits: ${labelOf(parts.spans, keep).toLowerCase()}`,
      `Pictures: ${labelOf(parts.spans, keep_pictures).toLowerCase()}`,
    ],
  ],
  [
    "Pauses",
    parts.pause,
    "None. Add one for hours in which edged is not to look.",
    ({ days, from, to }) => [days.join(", ") || "Every day", from ? `${from} to ${to}` : "All day"],
  ],
];

/** @param {import("../lib/feeds.js").Device} device @param {AbortSignal} signal */
export function settingsTab(device, signal) {
  const panels = h("div", "panels");
  const show = redrawer(panels, (/** @type {SettingsState} */ state) => cards.map((card) => drawCard(state, ...card)));
  const reload = keepFresh(signal, 3000, async () => show(await ask("GET", "settings", { signal })));

  /** @param {SettingsState} state @param {(typeof cards)[0]} card */
  function drawCard(state, ...[title, part, whenEmpty, describe]) {
    const there = valueAt(state.values, part.path);
    if (!there) return undefined;
    /** @param {number} [index] */
    const open = (index) => {
      new Form(part, state, index).dialog.closed.then(reload).then(device.refresh);
    };
    /** @param {SettingsValues} value @param {number} [index] */
    const line = (value, index) =>
      item(
        ...describe(value),
        button("Change", () => open(index)),
      );
    const lines = part.blank ? there.map(line) : [line(there)];
    return h(
      "section",
      { className: "card stack", ariaLabel: title },
      h("div", "row", h("h2", "grow", title), part.blank && button("Add", () => open(), { symbol: "plus" })),
      h("ul", "list", ...lines, lines.length === 0 && h("li", "muted", whenEmpty)),
    );
  }

  return h("div", "stack", h("h1", "", "Settings"), panels);
}
