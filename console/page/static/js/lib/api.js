// The page's only way to the device: the documented API, with the token.

/** A refusal by the API, or a device that does not answer (code "offline"). */
export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * A template tag that escapes each value as one part of a URL.
 * @param {TemplateStringsArray} parts
 * @param {...(string | number | boolean)} values
 */
export function url(parts, ...values) {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * @typedef {object} Extras
 * @property {Blob | object} [body]
 * @property {AbortSignal} [signal]
 * @property {Record<string, string>} [headers]
 * @property {number} [within] milliseconds for the whole answer, in place of the usual deadline
 */

/** The deadline for work that takes minutes on a small device. */
export const longWork = 30 * 60_000;
const slowestUpload = 20; // bytes a millisecond

/** @param {string} method @param {Extras["body"]} body */
function usualDeadline(method, body) {
  if (body instanceof Blob) return 60_000 + Math.ceil(body.size / slowestUpload);
  return method === "GET" ? 8000 : 30_000;
}

/** What ends each request that is under way. @type {Set<() => void>} */
const underWay = new Set();

/** Fails every request under way, however far off its deadline is. */
export function giveUpRequests() {
  for (const end of underWay) end();
}

/**
 * @template Answer
 * @param {string} method
 * @param {string} path below api/
 * @param {Extras} extras
 * @param {(response: Response) => Answer | Promise<Answer>} read
 */
async function exchange(method, path, { body, signal, headers, within = usualDeadline(method, body) }, read) {
  // Not AbortSignal.any, which phones that stay on iOS 16 lack.
  const ending = new AbortController();
  const end = () => ending.abort();
  const deadline = setTimeout(end, within);
  underWay.add(end);
  signal?.addEventListener("abort", end);
  try {
    signal?.throwIfAborted();
    const response = await fetch(`api/${path}`, {
      method,
      signal: ending.signal,
      headers: { ...headers, Authorization: `Bearer ${localStorage.getItem("token") ?? ""}` },
      body: body instanceof Blob ? body : JSON.stringify(body),
    });
    if (response.ok) return await read(response);
    if (response.status === 401) leave();
    const refusal = await response.json();
    throw new ApiError(refusal.code, refusal.error);
  } catch (problem) {
    signal?.throwIfAborted();
    if (problem instanceof ApiError) throw problem;
    const doubt = method === "GET" ? "" : ", so this may not have been done";
    throw new ApiError("offline", `the device does not answer${doubt}`);
  } finally {
    clearTimeout(deadline);
    underWay.delete(end);
    signal?.removeEventListener("abort", end);
  }
}

/** @param {string} method @param {string} path @param {Extras} [extras] */
export function send(method, path, extras = {}) {
  return exchange(method, path, extras, () => {});
}

/** Follows a stream until it ends. @param {string} path @param {AbortSignal} signal @param {() => void} heard */
export function listen(path, signal, heard) {
  return exchange("GET", path, { signal, within: longWork }, async (response) => {
    const stream = response.body?.getReader();
    while (stream && !(await stream.read()).done) heard();
  });
}

/**
 * @template Answer
 * @param {string} method
 * @param {string} path
 * @param {Extras} [extras]
 * @returns {Promise<Answer>}
 */
export function ask(method, path, extras = {}) {
  return exchange(method, path, extras, (response) => response.json());
}

/** @param {string} path @param {AbortSignal} [signal] @param {number} [within] */
export function download(path, signal, within = 30_000) {
  return exchange("GET", path, { signal, within }, (response) => response.blob());
}

/** Signs out also while the device is away: the cookie that then stays opens nothing but the page's files. */
export async function signOut() {
  try {
    await send("DELETE", "session", { within: 3000 });
    leave();
  } catch {
    localStorage.removeItem("token");
    dispatchEvent(new Event("signedout"));
  }
}

/** Forgets the token and goes to the sign-in form. */
function leave() {
  localStorage.removeItem("token");
  location.replace("signin");
}

/** A sign-in link works also in a browser that still has the page. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", encodeURIComponent(token));
  history.replaceState(null, "", location.pathname);
}
