// The model pack: its version, updates and rollback.

import { ask, longWork, send } from "../lib/api.js";
import { button, confirmThen, field, toast } from "../lib/controls.js";
import { badge, h, item, redrawer } from "../lib/dom.js";
import { keepFresh } from "../lib/feeds.js";
import { sentence, when } from "../lib/words.js";

/** @type {Record<Model["state"], [import("../lib/dom.js").Tone, string]>} */
const states = {
  off: ["neutral", "updates off"],
  idle: ["good", "up to date"],
  available: ["warn", "update available"],
  downloading: ["warn", "downloading"],
  testing: ["warn", "testing"],
  rebuilding: ["warn", "relearning people"],
  trial: ["good", "on trial"],
  failed: ["bad", "update failed"],
};

const origins = { "built-in": "Built in", update: "Installed as an update", file: "Set with --pack" };

/** @param {AbortSignal} signal */
export function modelPanel(signal) {
  const panel = h("section", "card stack");
  const redraw = redrawer(panel, draw);
  keepFresh(signal, 2000, async () => redraw(await ask("GET", "model", { signal })));
  return panel;
}

/** @param {Model} model */
function draw(model) {
  const busy = ["downloading", "testing", "rebuilding"].includes(model.state);
  const state =
    model.state === "idle" && !model.checked ? badge("neutral", "not checked") : badge(...states[model.state]);
  const details = origins[model.origin] + (model.checked ? ` · last checked ${when(model.checked)}` : "");
  return [
    h("h2", "", "Model pack"),
    h("ul", "list", item(`Version ${model.installed}`, details, state)),
    busy && h("progress", model.percent ? { max: 100, value: model.percent } : ""),
    model.error && h("p", "notice bad", sentence(model.error)),
    model.state === "off" &&
      model.origin !== "file" &&
      h("p", "muted", "To take signed updates, list a key under updates.keys in edged.yaml."),
    !!model.built_in && h("p", "notice warn", `This edged has a newer built-in pack, version ${model.built_in}.`),
    !busy && actions(model),
  ];
}

/** @param {Model} model */
function actions({ state, installed, latest = 0, held, built_in, can_roll_back }) {
  const update = () => ask("POST", "model/update", { within: longWork }).then(announce);
  const check = () => send("POST", "model/check").then(() => toast("Asking the update server…"));
  const offered = latest > installed;
  const buttons = [
    offered && button(`${latest === held ? "Retry" : "Install"} version ${latest}`, update, { look: "primary" }),
    !!built_in && button("Use the built-in pack", useBuiltIn),
    state !== "off" && button("Check now", check),
    state !== "off" && button("Install from file", installFromFile),
    can_roll_back && button("Roll back", rollBack, { look: "danger" }),
  ];
  return buttons.some(Boolean) && h("div", "row wrap spread", ...buttons);
}

/** @param {Model} model */
function announce(model) {
  toast(`Version ${model.installed} is in use.`);
}

/**
 * Asks, then makes a request that changes the pack.
 * @param {Parameters<typeof confirmThen>[0]} question
 * @param {(signal: AbortSignal) => Promise<Model>} change
 */
async function changePack(question, change) {
  if (await confirmThen({ ...question, cancellable: true }, change)) announce(await ask("GET", "model"));
}

function rollBack() {
  const body = ["The previous pack returns. Everyone stays enrolled, and recognition goes on meanwhile."];
  const question = { title: "Roll back the model?", body, verb: "Roll back" };
  return changePack(question, (signal) => ask("POST", "model/rollback", { signal, within: longWork }));
}

function useBuiltIn() {
  const body = ["Your installed packs are removed from this device. Everyone stays enrolled."];
  const question = { title: "Use the built-in pack?", body, verb: "Use it" };
  return changePack(question, (signal) => ask("POST", "model/built-in", { signal, within: longWork }));
}

function installFromFile() {
  const pack = h("input", { type: "file", required: true });
  const signature = h("input", { type: "file", required: true });
  const body = [field("Pack", pack), field("Its signature (.minisig)", signature)];
  return changePack({ title: "Install a pack", body, verb: "Install" }, async (signal) => {
    const bytes = new Uint8Array((await signature.files?.[0]?.slice(0, 8192).arrayBuffer()) ?? new ArrayBuffer(0));
    const headers = { "Edged-Signature": btoa(String.fromCharCode(...bytes)) };
    return ask("PUT", "model", { body: pack.files?.[0], headers, signal, within: longWork });
  });
}
