// Visits: who came by lately, and what recognition made of them.

import { ask, send } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { emptyState, h } from "../lib/dom.js";
import { visitCard, visitSummary } from "./card.js";

/** @import { Device } from "../lib/feeds.js" */

/** @param {Device} device @param {AbortSignal} signal */
export function visitsView(device, signal) {
  const cards = h("div", "visits");
  const none = emptyState("clock", "No visits yet", "Whoever shows their face to a camera appears here.");
  const clear = button("Clear", () => send("DELETE", "visits").then(() => device.visitsChanged()), { symbol: "bin" });
  const showCards = keyedList(cards, (visit) => visitCard(visit, device));
  none.hidden = true;
  watchVisits(device, signal, (visits) => {
    showCards(visits);
    none.hidden = visits.length > 0;
    clear.disabled = visits.length === 0;
  });
  const title = h("div", "grow", h("h1", "", "Visits"), h("p", "muted small", "Kept in memory only"));
  return h("div", "stack", h("div", "row", title, clear), none, cards);
}

/** The last few visits, beside the live picture. @param {Device} device @param {AbortSignal} signal */
export function latestVisits(device, signal) {
  const list = h("div", "list");
  const none = h("p", "muted", "No visits yet.");
  const showList = keyedList(list, (visit) => h("article", "stack visit", ...visitSummary(visit)));
  watchVisits(device, signal, (visits) => {
    showList(visits.slice(0, 3));
    none.hidden = visits.length > 0;
  });
  const heading = h("div", "row", h("h2", "grow", "Latest visits"), h("a", { href: "#visits" }, "See all"));
  return h("aside", "card stack", heading, none, list);
}

/**
 * Fetches the visits now and at each cue, one request at a time.
 * @param {Device} device
 * @param {AbortSignal} signal
 * @param {(visits: Visit[]) => void} show
 */
function watchVisits(device, signal, show) {
  let fetching = false;
  let stale = false;
  async function refresh() {
    stale = true;
    if (fetching) return;
    fetching = true;
    while (stale) {
      stale = false;
      // The header tells of a lost connection, and the stream gives a cue when it is back.
      await ask("GET", "visits", { signal }).then(show, () => {});
    }
    fetching = false;
  }
  device.addEventListener("visits", refresh, { signal });
  refresh();
}

/**
 * Keeps the elements of unchanged visits in place, with their pictures and the focus.
 * @param {HTMLElement} parent
 * @param {(visit: Visit) => HTMLElement} draw
 * @returns {(visits: Visit[]) => void}
 */
function keyedList(parent, draw) {
  /** @type {Map<string, HTMLElement>} */
  let drawn = new Map();
  return (visits) => {
    const next = new Map();
    for (const visit of visits) {
      const key = JSON.stringify(visit);
      next.set(key, drawn.get(key) ?? draw(visit));
    }
    for (const [key, element] of drawn) if (!next.has(key)) element.remove();
    [...next.values()].forEach((element, i) => {
      if (parent.children[i] !== element) parent.insertBefore(element, parent.children[i] ?? null);
    });
    drawn = next;
  };
}
