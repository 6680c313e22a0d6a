// The frame of the page: its tabs, and the device's health.

import { send, takeTokenFromLink } from "./lib/api.js";
import { button, confirmThen } from "./lib/controls.js";
import { badge, fill, h, icon, redrawer } from "./lib/dom.js";
import { Device } from "./lib/feeds.js";
import { sentence } from "./lib/words.js";
import { liveView } from "./live/view.js";
import { peopleView } from "./people/view.js";
import { systemView } from "./system/view.js";
import { visitsView } from "./visits/view.js";

/** A view draws itself and keeps itself fresh until its signal aborts. */
const views = /** @type {const} */ ([
  { id: "live", title: "Live", symbol: "camera", draw: liveView },
  { id: "visits", title: "Visits", symbol: "clock", draw: visitsView },
  { id: "people", title: "People", symbol: "people", draw: peopleView },
  { id: "system", title: "System", symbol: "sliders", draw: systemView },
]);

/** @param {Device} device @returns {[import("./lib/dom.js").Tone, string]} */
function healthOf({ reachable, status }) {
  if (!reachable || !status) return ["bad", "No connection"];
  if (status.cameras?.some((camera) => !camera.online)) return ["bad", "Camera offline"];
  if (status.broker && !status.broker.connected) return ["warn", "Broker offline"];
  if (status.pins?.some((pin) => pin.error)) return ["warn", "Pin fault"];
  return status.armed ? ["good", "Armed"] : ["neutral", "Disarmed"];
}

const device = new Device();
const tabs = views.map(({ id, title, symbol }) => h("a", { className: "tab", href: `#${id}` }, icon(symbol), title));
const deviceName = h("span", "grow end clip muted");
const health = h("a", { className: "health", href: "#system" });
const warnings = h("div", { className: "stack", hidden: true });
const content = h("div");

const showHealth = redrawer(health, (/** @type {ReturnType<typeof healthOf>} */ state) => [badge(...state)]);
const showWarnings = redrawer(warnings, (/** @type {string[]} */ texts) => texts.map(warning));

/** @param {string} text */
function warning(text) {
  const body = ["Restore a backup or enrol whoever is missing first: from now on they count as strangers."];
  const dismiss = () =>
    confirmThen({ title: "Accept the gallery as it is?", body, verb: "Accept" }, async () => {
      await send("DELETE", "damage");
      await device.refresh();
    });
  const action = text === device.status?.damage && button("Dismiss", dismiss, { look: "quiet" });
  return h("div", { className: "notice warn row", role: "alert" }, h("p", "grow", sentence(text)), action);
}

device.addEventListener("status", () => {
  deviceName.textContent = device.status?.device ?? "";
  showHealth(healthOf(device));
  showWarnings(device.status?.warnings ?? []);
  warnings.hidden = !warnings.hasChildNodes();
});

let shown = new AbortController();

function navigate() {
  takeTokenFromLink();
  const view = views.find(({ id }) => location.hash === `#${id}`) ?? views[0];
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${view.id}` ? "page" : null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  document.querySelector(".toast")?.remove();
  document.title = `${view.title} · edged`;
  shown.abort();
  shown = new AbortController();
  fill(content, view.draw(device, shown.signal));
  scrollTo(0, 0);
}

const logo = h("img", { src: "icon.svg", alt: "", width: 28, height: 28 });
const bar = h("div", "bar", logo, h("span", "brand", "edged"), h("nav", "tabs", ...tabs), deviceName, health);
fill(document.body, h("header", "top", bar), h("main", "stack", warnings, content));
addEventListener("hashchange", navigate);
navigate();
device.start();
