// Builds elements. Strings always become text nodes, so a name can never become markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties the element's classes, or its properties
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  if (properties) Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  return fill(element, ...children);
}

/**
 * Replaces an element's children, leaving out the absent ones.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

const icons = {
  camera: "M3 8a2 2 0 0 1 2-2h9a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2zM16 11l5-3v8l-5-3",
  people: "M8 8a4 4 0 1 0 8 0a4 4 0 1 0-8 0M5 20c0-3 3-5 7-5s7 2 7 5",
  clock: "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0M12 7v5l3 2",
  sliders: "M4 7h9m4 0h3M4 17h3m4 0h9M13 7a2 2 0 1 0 4 0a2 2 0 1 0-4 0M7 17a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  fleet: "M9 3h6v6H9zM3 15h6v6H3zM15 15h6v6h-6zM12 9v3M6 15v-3h12v3",
  pulse: "M3 12h4l3-7 4 14 3-7h4",
  plus: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  bin: "M5 7h14M10 7V4h4v3M7 7l1 13h8l1-13",
  area: "M5 8l9-4 6 8-5 8-11-3z",
  down: "M12 4v11m-4-4l4 4 4-4M5 20h14",
  up: "M12 15V4M8 8l4-4 4 4M5 20h14",
};

/** @typedef {keyof typeof icons} IconName */

/** @param {IconName} name */
export function icon(name) {
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icons[name] }));
}

/** @typedef {"good" | "warn" | "bad" | "neutral"} Tone */

/** @param {Tone} tone @param {string} text */
export function badge(tone, text) {
  return h("span", `badge ${tone}`, text);
}

/**
 * A line of a list: a title, details in small print, and things at its end.
 * @param {string} title
 * @param {string | undefined} details
 * @param {...Child} trailing
 */
export function item(title, details, ...trailing) {
  const text = h("div", "grow", h("strong", { dir: "auto" }, title), details && h("p", "muted small", details));
  return h("li", "row", text, ...trailing);
}

/** @param {IconName} symbol @param {string} title @param {string} hint */
export function emptyState(symbol, title, hint) {
  return h("div", "card empty", icon(symbol), h("h2", "", title), h("p", "muted", hint));
}

/**
 * Returns a function that redraws parent only when its value has changed, so that polling does
 * not take away the focus or a half-made click.
 * @template Value
 * @param {Element} parent
 * @param {(value: Value) => Child[]} draw
 * @returns {(value: Value) => void}
 */
export function redrawer(parent, draw) {
  let drawn = "";
  return (value) => {
    const next = JSON.stringify([value]);
    if (next !== drawn) fill(parent, ...draw(value));
    drawn = next;
  };
}
