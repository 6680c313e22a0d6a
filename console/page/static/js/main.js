// The frame of the page: its tabs, the device's health, and the age of what is shown.

import { fleetTab } from "./fleet/tab.js";
import { send, takeTokenFromLink } from "./lib/api.js";
import { button, confirmThen, guardDoubleClicks } from "./lib/controls.js";
import { badge, emptyState, fill, h, icon, redrawer } from "./lib/dom.js";
import { Device, pageAge } from "./lib/feeds.js";
import { duration, sentence } from "./lib/words.js";
import { liveTab } from "./live/tab.js";
import { peopleTab } from "./people/tab.js";
import { settingsTab } from "./settings/tab.js";
import { systemTab } from "./system/tab.js";
import { visitsTab } from "./visits/tab.js";

/** A view draws itself and keeps itself fresh until its signal aborts. */
const views = /** @type {const} */ ([
  { id: "live", title: "Live", symbol: "camera", draw: liveTab },
  { id: "visits", title: "Visits", symbol: "clock", draw: visitsTab },
  { id: "people", title: "People", symbol: "people", draw: peopleTab },
  { id: "fleet", title: "Fleet", symbol: "fleet", draw: fleetTab },
  { id: "settings", title: "Settings", symbol: "sliders", draw: settingsTab },
  { id: "system", title: "System", symbol: "pulse", draw: systemTab },
]);

/** @param {Status | undefined} status @returns {[import("./lib/dom.js").Tone, string]} */
function healthOf(status) {
  if (!status) return ["neutral", "Connecting"];
  if (status.paused) return ["warn", "Paused"];
  if (status.cameras?.some((camera) => !camera.online && camera.error)) return ["bad", "Camera offline"];
  if (status.cameras?.some((camera) => !camera.online)) return ["neutral", "Camera starting"];
  if (status.broker && !status.broker.connected) return ["warn", "Broker offline"];
  if (status.fleet_problem) return ["warn", "Not sharing"];
  if (status.pins?.some((pin) => pin.error)) return ["warn", "Pin fault"];
  return status.armed ? ["good", "Armed"] : ["neutral", "Disarmed"];
}

const device = new Device();
const tabs = views.map(({ id, title, symbol }) => h("a", { className: "tab", href: `#${id}` }, icon(symbol), title));
const deviceName = h("p", "clip");
const age = h("p", "age clip");
const outdated = h("p", { className: "notice bad outdated", role: "status", hidden: true });
const health = h("a", { className: "health", href: "#system" });
const warnings = h("div", { className: "stack", hidden: true });
const content = h("div", "view");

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

function showTabs() {
  for (const tab of tabs) tab.hidden = tab.hash === "#fleet" && !device.status?.in_fleet;
}

function showAge() {
  const { seconds, stale, problem } = pageAge();
  const cause = sentence(problem ?? "the device does not answer");
  age.textContent = seconds < 5 && !stale ? "up to date" : `${duration(seconds)} old`;
  outdated.textContent = stale ? `${cause} What you see is ${duration(seconds)} old. Trying again…` : "";
  outdated.hidden = !stale;
  document.body.classList.toggle("stale", stale);
  showHealth(stale ? ["bad", "No connection"] : healthOf(device.status));
}

device.addEventListener("status", () => {
  deviceName.textContent = device.status?.device ?? "";
  showTabs();
  showAge();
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
const about = h("div", "grow end muted", deviceName, age);
const bar = h("div", "bar", logo, h("span", "brand", "edged"), h("nav", "tabs", ...tabs), about, health);
fill(document.body, h("header", "top", bar), h("main", "stack", outdated, warnings, content));
addEventListener("hashchange", navigate);
addEventListener("signedout", () => {
  shown.abort();
  fill(document.body, h("main", "", emptyState("people", "Signed out", "Sign in again once the device is back.")));
});
document.addEventListener("visibilitychange", showAge);
setInterval(showAge, 500);
guardDoubleClicks();
showTabs();
navigate();
device.start();
