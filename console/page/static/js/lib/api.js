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

/** @typedef {{body?: Blob | object, signal?: AbortSignal, headers?: Record<string, string>}} Extras */

/**
 * @param {string} method
 * @param {string} path below api/
 * @param {Extras} [extras]
 */
export async function send(method, path, { body, signal, headers } = {}) {
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    headers: { ...headers, Authorization: `Bearer ${localStorage.getItem("token") ?? ""}` },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    signal?.throwIfAborted();
    throw new ApiError("offline", "the device does not answer");
  });
  if (response.ok) return response;
  if (response.status === 401) leave();
  const refusal = await response.json().catch(() => ({ code: "offline", error: response.statusText }));
  throw new ApiError(refusal.code, refusal.error);
}

/**
 * @template Answer
 * @param {string} method
 * @param {string} path
 * @param {Extras} [extras]
 * @returns {Promise<Answer>}
 */
export async function ask(method, path, extras) {
  return (await send(method, path, extras)).json();
}

/** @param {string} path @param {AbortSignal} [signal] */
export async function download(path, signal) {
  return (await send("GET", path, { signal })).blob();
}

/** Forgets the token and goes to the sign-in form. */
export function leave() {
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
