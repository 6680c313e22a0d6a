// Shows pictures that need the token, which an <img> cannot send by itself.

import { ApiError, download, url } from "./api.js";
import { h, icon } from "./dom.js";

const blank = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E";

/**
 * Resolves once the image shows the blob, and rejects if this browser cannot draw it.
 * @param {HTMLImageElement} image
 * @param {Blob} blob
 */
async function showBlob(image, blob) {
  const address = URL.createObjectURL(blob);
  try {
    await new Promise((resolve, reject) => Object.assign(image, { onload: resolve, onerror: reject, src: address }));
  } finally {
    URL.revokeObjectURL(address);
  }
}

/**
 * A square picture from the API, fetched when it nears the screen.
 * @param {string} path
 * @param {string} alt
 * @param {string} [look] "near" shows only the middle of a crop, where its face is
 */
export function photo(path, alt, look = "") {
  const image = h("img", { className: look, alt, src: blank });
  const observer = new IntersectionObserver(
    async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      try {
        await showBlob(image, await download(path));
      } catch (problem) {
        Object.assign(image, { src: blank, title: problem instanceof Error ? problem.message : "" });
        const mayPass = problem instanceof ApiError && problem.code === "offline";
        if (mayPass) setTimeout(() => image.isConnected && observer.observe(image), 2000);
      }
    },
    { rootMargin: "200px" },
  );
  observer.observe(image);
  return h("span", "photo", image);
}

/** @param {string} base64 a JPEG within the API's JSON */
export function jpegAddress(base64) {
  return `data:image/jpeg;base64,${base64}`;
}

/** Holds the place of a picture that there is not. */
export function noPhoto() {
  return h("span", "photo", icon("people"));
}

/** @param {string} person @param {string} id */
export function photoPath(person, id) {
  return url`people/${person}/photos/${id}`;
}
