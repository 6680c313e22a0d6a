// Trades a token, from the link, from this browser's storage or from the form, for the page.

const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));
const input = /** @type {HTMLInputElement} */ (form.querySelector("input"));
const notice = /** @type {HTMLElement} */ (form.querySelector("[role=alert]"));

/** @param {string} token */
async function signIn(token) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const signal = AbortSignal.timeout(15_000);
  const answer = await fetch("api/session", { method: "POST", headers, signal });
  if (answer.status === 401) {
    localStorage.removeItem("token");
    throw new Error("That token is not this device's, or it has been renewed.");
  }
  if (!answer.ok) throw new Error(`Not signed in: ${(await answer.json()).error}.`);
  if (!(await fetch(".", { method: "HEAD", signal })).ok)
    throw new Error("Allow cookies for this page, then try again.");
  localStorage.setItem("token", token);
  if (location.pathname.endsWith("/signin")) location.replace(".");
  else location.reload();
}

/** @param {Error} [problem] */
function showForm(problem) {
  const silent = problem instanceof TypeError || problem instanceof DOMException;
  notice.textContent = silent ? "The device does not answer." : (problem?.message ?? "");
  notice.hidden = !problem;
  form.hidden = false;
  input.select();
}

function start() {
  const linked = new URLSearchParams(location.hash.slice(1)).get("token");
  if (linked) history.replaceState(null, "", location.pathname);
  const token = linked ?? localStorage.getItem("token");
  if (token) signIn(token).catch(showForm);
  else showForm();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  signIn(input.value.trim().replace(/^.*#token=/, "")).catch(showForm);
});
addEventListener("hashchange", start);
start();

export {};
