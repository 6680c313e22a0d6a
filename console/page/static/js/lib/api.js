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

let contact = new AbortController();

/** Fails every request under way, however far off its deadline is. */
export function giveUpRequests() {
  contact.abort();
  contact = new AbortController();
}

/**
 * @template Answer
 * @param {string} method
 * @param {string} path below api/
 * @param {Extras} extras
 * @param {(response: Response) => Answer | Promise<Answer>} read
 */
async function exchange(method, path, { body, signal, headers, within = usualDeadline(method, body) }, read) {
  try {
    const response = await fetch(`api/${path}`, {
      method,
      signal: AbortSignal.any([AbortSignal.timeout(within), contact.signal, ...(signal ? [signal] : [])]),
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
  }
}

/** @param {string} method @param {string} path @param {Extras} [extras] */
export function send(method, path, extras = {}) {
  return exchange(method, path, extras, (response) => response);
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
