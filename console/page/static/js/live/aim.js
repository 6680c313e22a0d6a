// Whether a camera shows faces well enough, going by its latest visits.

import { badge, h, item, redrawer } from "../lib/dom.js";
import { capitalised, count, sentence } from "../lib/words.js";

/** Returns the card, and the function that keeps it up to date. */
export function aimCard() {
  const element = h("section", { className: "card stack", ariaLabel: "Aim" });
  const line = (/** @type {AimFinding} */ { aspect, good, text }) =>
    item(capitalised(aspect), sentence(text), good ? badge("good", "good") : badge("warn", "change"));
  const show = redrawer(element, (/** @type {Aim | undefined} */ aim) => [
    h(
      "div",
      "row",
      h("h2", "grow", "Aim"),
      aim && h("span", "muted small", `From the last ${count(aim.visits, "visit")}`),
    ),
    aim
      ? h("ul", "list", ...aim.findings.map(line))
      : h("p", "muted", "Walk up three times as a visitor would. This then says whether to move the camera."),
  ]);
  return { element, show };
}
