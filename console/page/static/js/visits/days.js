// The daily table: when each person was first and last seen.

import { h } from "../lib/dom.js";
import { dayOf, timeOfDay } from "./card.js";

/** @param {Day[]} rows */
export function dayTables(rows) {
  return [...new Set(rows.map(({ day }) => day))].map((day) => {
    const heading = h(
      "tr",
      "",
      ...["Person", "First seen", "Last seen"].map((text) => h("th", { scope: "col" }, text)),
    );
    const lines = rows.filter((row) => row.day === day).map(line);
    const table = h("table", "days", h("thead", "", heading), h("tbody", "", ...lines));
    return h("section", "card stack", h("h2", "", dayOf(new Date(`${day}T12:00`))), table);
  });
}

/** @param {Day} row */
function line({ name, first_seen, last_seen }) {
  const who = h("th", { scope: "row" }, h("bdi", "", name || "No longer enrolled"));
  return h("tr", "", who, h("td", "", timeOfDay(first_seen)), h("td", "", timeOfDay(last_seen)));
}
