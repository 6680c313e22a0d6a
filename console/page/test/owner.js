// What an owner does in the page, in the tests' words.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { inspect, patience, portrait } from "./rig.js";

/** The hash of the empty rule that Playwright adds to Firefox for a screenshot, which the page rightly blocks. */
const screenshotStyle = "sha256-YjaKGiklmzC6wjXA513HAMmzus8VE61XCOT+SmwNZWA=";

const inFirefox = process.env.TEST_BROWSER?.startsWith("firefox");

export const screens = {
  phone: { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true },
  desktop: { viewport: { width: 1280, height: 860 } },
};

/** One owner's browser in front of one daemon. */
export class Owner {
  /** The page's errors, and its requests to other hosts. @type {string[]} */
  faults = [];
  #pressedAt = Number.NaN;

  /**
   * @param {import("playwright-core").Page} page
   * @param {Awaited<ReturnType<typeof import("./rig.js").startDaemon>>} daemon
   * @param {Awaited<ReturnType<typeof import("./rig.js").startCamera>>} camera
   */
  constructor(page, daemon, camera) {
    this.page = page;
    this.daemon = daemon;
    this.camera = camera;
    this.dialog = page.getByRole("dialog").last();
  }

  /** @param {string} name */
  open(name) {
    return this.page.getByRole("navigation").getByRole("link", { name }).click();
  }

  /** Presses a button of the topmost dialog, or else of the page. @param {string | RegExp} name */
  async press(name) {
    const within = (await this.dialog.count()) > 0 ? this.dialog : this.page;
    const control = within.getByRole("button", { name, exact: true }).first();
    const box = await control.boundingBox();
    // The page takes two presses at one place within half a second for a double click.
    const middle = box ? box.y + box.height / 2 : Number.NaN;
    if (Math.abs(middle - this.#pressedAt) < 20) await this.page.waitForTimeout(500);
    this.#pressedAt = middle;
    await control.click();
  }

  /** @param {string | RegExp} text */
  sees(text) {
    return this.page.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** @param {string} button @param {Buffer} buffer */
  async upload(button, buffer) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.press(button)]);
    await chooser.setFiles({ name: "chosen", mimeType: "application/octet-stream", buffer });
  }

  /** Presses a button and then Cancel, which must abort its upload. @param {string} name @param {string} path */
  async cancels(name, path) {
    const isUpload = (/** @type {import("playwright-core").Request} */ request) => request.method() !== "GET";
    await this.page.route(path, (route) => isUpload(route.request()) || route.continue());
    await Promise.all([this.page.waitForRequest(isUpload), this.press(name)]);
    // In Firefox no failure is reported for a request that the test holds, so only the outcome is checked there.
    await Promise.all([inFirefox || this.page.waitForEvent("requestfailed", isUpload), this.press("Cancel")]);
    await this.page.unroute(path);
    await this.dialog.waitFor({ state: "detached" });
  }

  /** @param {string} name */
  async enrolAs(name) {
    await this.dialog.getByLabel("Name").fill(name);
    await this.press("Enrol");
  }

  /** The people that the command line lists. @returns {string[]} */
  enrolled() {
    const lines = this.daemon.command("people", "list", "--json").split("\n").filter(Boolean);
    return lines.map((line) => JSON.parse(line).name).sort();
  }

  /** Asks the daemon as a script would. @param {string} path @param {string} [method] @param {string | Buffer} [body] */
  async api(path, method = "GET", body = undefined) {
    const asking = request({ socketPath: this.daemon.socket, path: `/api/${path}`, method }).end(body);
    const [response] = await once(asking, "response");
    const answer = await text(response);
    assert.ok(response.statusCode < 300, answer);
    return answer && JSON.parse(answer);
  }

  /** The name that the daemon gives a built-in photo. @param {string} photo */
  async identify(photo) {
    return (await this.api("identify", "POST", portrait(photo))).faces[0].name;
  }

  /** Presses a button and returns the file that it saves. @param {string} button */
  async download(button) {
    if (!inFirefox) {
      const [saved] = await Promise.all([this.page.waitForEvent("download"), this.press(button)]);
      return readFileSync(await saved.path());
    }
    // Firefox tells its driver of no download from a blob, so the file is taken as the page hands it over.
    const taken = await this.page.evaluateHandle(() => {
      const create = URL.createObjectURL;
      /** @type {Promise<Blob>} */
      const file = new Promise((resolve) => {
        URL.createObjectURL = (blob) => {
          if (blob instanceof Blob && !blob.type.startsWith("image/")) resolve(blob);
          return create(blob);
        };
      });
      return { file };
    });
    await this.press(button);
    return Buffer.from(await taken.evaluate(async ({ file }) => [...new Uint8Array(await (await file).arrayBuffer())]));
  }

  async save() {
    await this.press("Save");
    await this.dialog.waitFor({ state: "detached" });
  }

  /** @param {string} button @param {Corner[]} corners */
  async draw(button, ...corners) {
    await this.press(button);
    await this.tap(...corners);
  }

  /** @param {Corner[]} corners fractions of the live picture */
  async tap(...corners) {
    const picture = this.page.locator(".stage");
    const size = await picture.boundingBox();
    assert.ok(size);
    for (const [x, y] of corners) await picture.click({ position: { x: x * size.width, y: y * size.height } });
  }

  /**
   * Opens a browser of its own, whose faults fail the test.
   * @param {import("node:test").TestContext} t
   * @param {import("playwright-core").Browser} browser
   * @param {import("playwright-core").BrowserContextOptions} screen
   * @param {Owner["daemon"]} daemon
   * @param {Owner["camera"]} camera
   */
  static async arrive(t, browser, screen, daemon, camera) {
    const page = await browser.newPage({ ...screen, ignoreHTTPSErrors: true });
    const owner = new Owner(page, daemon, camera);
    const { faults } = owner;
    t.after(async () => {
      await inspect(page, `end-${t.name.split(/\W+/, 3).join("-")}`).finally(() => page.close());
      assert.deepEqual(faults, []);
    });
    page.setDefaultTimeout(patience);
    const note = (/** @type {string} */ fault) => fault.includes(screenshotStyle) || faults.push(fault);
    page.on("pageerror", (error) => note(error.message));
    page.on("console", (message) => /Content Security Policy/.test(message.text()) && note(message.text()));
    page.on("request", (sent) => {
      const { protocol, origin } = new URL(sent.url());
      if (protocol.startsWith("http") && !sent.isNavigationRequest() && origin !== new URL(page.url()).origin)
        faults.push(sent.url());
    });
    return owner;
  }
}
