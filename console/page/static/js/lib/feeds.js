// Keeps the page up to date, and asks nothing of the device while the page is hidden.

import { ask, send } from "./api.js";

/** @param {number} milliseconds */
export function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** @returns {Promise<unknown>} */
function visibilityChange() {
  return new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

const retryDelay = 2000;

/**
 * Repeats step, with a pause, while the page is visible and until signal aborts.
 * @param {AbortSignal} signal
 * @param {number} pause in milliseconds
 * @param {() => Promise<void>} step
 * @param {(problem: Error) => void} [failed]
 */
export async function repeat(signal, pause, step, failed) {
  while (!signal.aborted) {
    if (document.hidden) {
      await visibilityChange();
      continue;
    }
    try {
      await step();
      await sleep(pause);
    } catch (problem) {
      if (signal.aborted) return;
      failed?.(/** @type {Error} */ (problem));
      await sleep(retryDelay);
    }
  }
}

/** What all views share: the device's state, and word of new events. */
export class Device extends EventTarget {
  /** @type {Status | undefined} */
  status;
  reachable = true;

  start() {
    const forever = new AbortController().signal;
    repeat(forever, 3000, () => this.refresh());
    repeat(forever, retryDelay, () => this.#listen());
  }

  async refresh() {
    try {
      this.status = await ask("GET", "system", { signal: AbortSignal.timeout(10_000) });
      this.reachable = true;
    } catch {
      this.reachable = false;
    }
    this.dispatchEvent(new Event("status"));
  }

  /**
   * Calls show with the status, now and whenever it is fetched again.
   * @param {AbortSignal} signal
   * @param {(status: Status) => void} show
   */
  watch(signal, show) {
    const update = () => this.status && show(this.status);
    this.addEventListener("status", update, { signal });
    update();
  }

  /** Tells the views that the list of visits may have changed. */
  visitsChanged() {
    this.dispatchEvent(new Event("visits"));
  }

  // EventSource cannot send the token. Anything on the stream, its heartbeat too, is a cue to
  // fetch the visits again, which also covers what was missed while it was closed.
  async #listen() {
    const hidden = new AbortController();
    document.addEventListener("visibilitychange", () => hidden.abort(), { signal: hidden.signal });
    try {
      const stream = (await send("GET", "events", { signal: hidden.signal })).body?.getReader();
      while (stream && !(await stream.read()).done) this.visitsChanged();
    } finally {
      hidden.abort();
    }
  }
}
