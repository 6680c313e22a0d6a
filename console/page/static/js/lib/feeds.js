// Keeps the page up to date, knows how old it is, and asks nothing of the device while the page is hidden.

import { ask, giveUpRequests, listen } from "./api.js";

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

/** An answer that is this late no longer counts as the present. */
const grace = 5000;
/** After this long without a word from the device, slow requests are given up too. */
const lostAfter = 30_000;
/** The device sends a heartbeat every 15 s. */
const streamSilence = 20_000;

/** @typedef {{heard: number, pause: number, problem?: Error}} Feed */
/** What the page is showing now. @type {Set<Feed>} */
const feeds = new Set();

/**
 * Runs load now and after each pause, one at a time, until signal aborts. While it fails or hangs, the
 * page's frame greys the view and says how old it is, so load needs no error handling of its own.
 * @param {AbortSignal} signal
 * @param {number} pause in milliseconds
 * @param {() => Promise<unknown>} load fetches and draws
 * @returns {() => Promise<void>} loads again at once, as after a change; it never rejects
 */
export function keepFresh(signal, pause, load) {
  /** @type {Feed} */
  const feed = { heard: Date.now(), pause };
  let latest = Promise.resolve();
  let queued = false;
  async function run() {
    queued = false;
    if (signal.aborted) return;
    try {
      await load();
      Object.assign(feed, { heard: Date.now(), problem: undefined });
    } catch (problem) {
      feed.problem = /** @type {Error} */ (problem);
    }
  }
  function refresh() {
    if (!queued) latest = latest.then(run);
    queued = true;
    return latest;
  }
  feeds.add(feed);
  signal.addEventListener("abort", () => feeds.delete(feed));
  repeat(signal, pause, async () => {
    await refresh();
    if (feed.problem) throw feed.problem;
  });
  return refresh;
}

/** How old the oldest thing on the page is, and whether that is too old to pass for the present. */
export function pageAge() {
  const late = [...feeds].filter((feed) => feed.problem || Date.now() - feed.heard > feed.pause + grace);
  const heard = Math.min(Date.now(), ...(late.length > 0 ? late : [...feeds]).map((feed) => feed.heard));
  const problem = late.find((feed) => feed.problem)?.problem;
  return { seconds: Math.floor((Date.now() - heard) / 1000), stale: late.length > 0, problem };
}

/** What all views share: the device's state, and word of new events. */
export class Device extends EventTarget {
  /** @type {Status | undefined} */
  status;
  /** Fetches the status again. */
  refresh = async () => {};
  #heard = Date.now();

  start() {
    const forever = new AbortController().signal;
    this.refresh = keepFresh(forever, 2000, () => this.#load());
    repeat(forever, retryDelay, () => this.#listen());
  }

  async #load() {
    try {
      this.status = await ask("GET", "system");
    } catch (problem) {
      if (Date.now() - this.#heard > lostAfter) giveUpRequests();
      throw problem;
    }
    this.#heard = Date.now();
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
    const ending = new AbortController();
    const { signal } = ending;
    const end = () => ending.abort();
    document.addEventListener("visibilitychange", end, { signal });
    let silence = setTimeout(end, streamSilence);
    try {
      await listen("events", signal, () => {
        clearTimeout(silence);
        silence = setTimeout(end, streamSilence);
        this.visitsChanged();
      });
    } finally {
      end();
    }
  }
}
