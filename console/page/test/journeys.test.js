// The owner's main journeys, in order, on a phone and on a desktop. Run them with `make test-console`.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Owner, screens } from "./owner.js";
import { groupPhoto, inspect, nextVersion, portrait, startBrowser, startCamera, startDaemon, until } from "./rig.js";

const markup = `<img src=x onerror="alert(1)"> Zoë & 李 ${"W".repeat(40)}`;

const browser = await startBrowser();
after(() => browser.close());
const scenes = {
  empty: await groupPhoto(browser, []),
  pair: await groupPhoto(browser, ["Ada-smiling", "Ben-smiling"]),
  stranger: await groupPhoto(browser, ["Finn-front"]),
  group: await groupPhoto(browser, ["Cleo-front", "Ada-front"]),
};

/** @type {Record<string, (owner: Owner) => Promise<void>>} */
const journeys = {
  async "a wrong token is refused, and the link signs in"(owner) {
    const { page, daemon } = owner;
    assert.equal((await page.goto(new URL("/", daemon.link).href))?.status(), 401);
    await page.getByLabel("Token").fill("wrong");
    await owner.press("Sign in");
    await owner.sees("That token is not this device's");
    await inspect(page, "signin");
    await page.goto(daemon.link);
    await owner.sees("Nobody. When a face appears");
    assert.doesNotMatch(page.url(), /token/);
    await owner.press("Skip");
  },

  async "one face of a group photo is enrolled"(owner) {
    await owner.open("People");
    await owner.sees("Nobody is enrolled yet");
    await inspect(owner.page, "nobody");
    await owner.upload("Enrol", Buffer.from("no photo"));
    await owner.dialog.getByRole("alert").waitFor();
    await owner.press("Close");
    await owner.upload("Enrol", scenes.group);
    await owner.press("Face 2");
    await inspect(owner.page, "enrol");
    await owner.enrolAs("Ada");
    await owner.sees("1 person enrolled");
    assert.deepEqual(owner.enrolled(), ["Ada"]);
  },

  async "the same face under another name needs insisting"(owner) {
    await owner.upload("Enrol", portrait("Ada-front"));
    await owner.sees("already known as Ada");
    await owner.enrolAs("Twin");
    await owner.dialog.getByRole("button", { name: "Enrol anyway" }).waitFor();
    await inspect(owner.page, "resembles");
    await owner.press("Close");
    assert.deepEqual(owner.enrolled(), ["Ada"]);
  },

  async "the live picture names one face, and the other is enrolled by a tap"(owner) {
    await owner.open("Live");
    owner.camera.frame = scenes.pair;
    await owner.page.getByRole("button", { name: "Ada" }).waitFor();
    await owner.page.getByRole("button", { name: "Stranger" }).waitFor();
    await inspect(owner.page, "live");
    await owner.page.getByRole("button", { name: "Stranger" }).click({ force: true });
    await owner.dialog.locator(".box.chosen").waitFor();
    await owner.enrolAs("Ben");
    await owner.sees("Ben is enrolled.");
    await owner.page.getByRole("button", { name: "Ben" }).waitFor();
  },

  async "zones and masks are drawn and saved"(owner) {
    const picture = owner.page.locator(".stage");
    const size = await picture.boundingBox();
    assert.ok(size);
    await owner.press("Zones and masks");
    await owner.draw("Add zone", [0.1, 0.2], [0.5, 0.2], [0.5, 0.9], [0.1, 0.9]);
    await owner.page.getByLabel("Zone's name").fill("steps");
    await owner.draw("Add mask", [0.7, 0.1], [0.9, 0.1], [0.9, 0.3]);
    const last = owner.page.getByRole("button", { name: "Corner", exact: true }).last();
    await last.dragTo(picture, { targetPosition: { x: 0.9 * size.width, y: 0.4 * size.height } });
    await inspect(owner.page, "areas");
    await owner.press("Save");
    await owner.sees("Zones and masks saved.");

    /** @type {Required<Areas>} */
    const { zones, masks } = (await owner.api("system")).cameras[0].areas;
    assert.deepEqual(
      zones.map(({ name, polygon }) => [name, polygon.length]),
      [["steps", 4]],
    );
    assert.equal(
      masks
        .flat(2)
        .map((fraction) => fraction.toFixed(1))
        .join(" "),
      "0.7 0.1 0.9 0.1 0.9 0.4",
    );
  },

  async "a visit appears by itself, and its visitor is enrolled"(owner) {
    owner.camera.frame = scenes.empty;
    await owner.sees("Nobody. When a face appears");
    await owner.open("Visits");
    owner.camera.frame = scenes.stranger;
    const visit = owner.page.getByRole("article").filter({ hasText: "steps" }).filter({ hasText: "Stranger" }).first();
    await visit.locator('img[alt="Frontal view"][src^="blob:"]').waitFor();
    await inspect(owner.page, "visits");
    owner.camera.frame = scenes.empty;
    await visit.getByRole("button", { name: "Enrol as…" }).click();
    await inspect(owner.page, "enrol-visitor");
    await owner.enrolAs("Finn");
    await owner.sees("Finn is enrolled.");
    assert.deepEqual(owner.enrolled(), ["Ada", "Ben", "Finn"]);
  },

  async "a visit that is not this person becomes a counter-example, which can be deleted"(owner) {
    const visit = owner.page.getByRole("article").filter({ hasText: /^Ben/ }).first();
    await visit.getByRole("button", { name: "Not this person" }).click();
    await owner.press("Not this person");
    await owner.sees("You marked this as not this person.");
    await owner.open("People");
    await owner.press(/^Ben/);
    await owner.sees("Counter-examples");
    await inspect(owner.page, "person");
    await owner.press("Delete counter-example");
    await owner.press("Delete");
    await owner.page.getByText("Counter-examples").waitFor({ state: "detached" });
    assert.equal((await owner.api("people/Ben")).counter_examples, undefined);
  },

  async "a name stays text"(owner) {
    await owner.press("Close");
    await owner.press(/^Finn/);
    await owner.press("Rename");
    await owner.dialog.getByLabel("Name").fill(markup);
    await owner.press("Rename");
    await owner.page.getByRole("heading", { name: markup }).waitFor();
    await owner.press("Close");
    await owner.page.getByRole("button", { name: markup }).waitFor();
    await inspect(owner.page, "people");
    await owner.open("Visits");
    await owner.sees(markup);
    await inspect(owner.page, "long-name");
    assert.equal(await owner.page.locator('img[src="x"]').count(), 0);
  },

  async "a backup brings back someone who was removed"(owner) {
    await owner.open("People");
    const backup = await owner.download("Back up");
    await owner.press(/^Ada/);
    await owner.press("Remove");
    await owner.press("Remove");
    await owner.sees("2 people enrolled");
    assert.ok(!owner.enrolled().includes("Ada"));
    await owner.upload("Restore", backup);
    await owner.dialog.waitFor();
    await owner.press("Restore");
    await owner.sees("Restored: 1 added");
    assert.ok(owner.enrolled().includes("Ada"));
  },

  async "a restore that erases names whom, and can be cancelled"(owner) {
    const backup = await owner.download("Back up");
    owner.daemon.command("people", "rename", "Ada", "Ada L.");
    const askToErase = async () => {
      await owner.upload("Restore", backup);
      await owner.dialog.getByRole("combobox").selectOption("true");
      await owner.press("Restore");
      await owner.sees("Ada L.: renamed to Ada");
    };
    await askToErase();
    await inspect(owner.page, "losses");
    await owner.cancels("Erase and restore", "**/api/backup?*");
    assert.ok(owner.enrolled().includes("Ada L."));
    await askToErase();
    await owner.press("Erase and restore");
    await owner.sees("Restored: 0 added, 1 updated");
    assert.ok(owner.enrolled().includes("Ada"));
  },

  async "a signed pack is installed and rolled back"(owner) {
    await owner.open("System");
    const choosePack = async () => {
      await owner.press("Install from file");
      await owner.dialog.getByLabel("Pack", { exact: true }).setInputFiles(owner.daemon.pack);
      await owner.dialog.getByLabel("Its signature").setInputFiles(`${owner.daemon.pack}.minisig`);
    };
    await choosePack();
    await owner.cancels("Install", "**/api/model");
    await choosePack();
    await inspect(owner.page, "install");
    await owner.press("Install");
    await owner.sees(`Version ${nextVersion} is in use.`);
    await owner.press("Roll back");
    await owner.press("Roll back");
    await owner.sees("Built in");
    assert.equal((await owner.api("model")).origin, "built-in");
  },

  async "a pause closes the camera until it is resumed"(owner) {
    await owner.open("System");
    await owner.press("Pause");
    await owner.sees("Until you resume.");
    await until(async () => (await owner.api("system")).cameras[0].asleep, "the camera is closed");
    await inspect(owner.page, "paused");
    await owner.press("Resume");
    await until(async () => {
      const [camera] = (await owner.api("system")).cameras;
      return camera.online && !camera.asleep;
    }, "the camera is open again");
  },

  async "the system page disarms, and shows a camera that fails"(owner) {
    await inspect(owner.page, "system");
    await owner.press("Disarm");
    await until(async () => !(await owner.api("system")).armed, "the daemon is disarmed");
    owner.camera.stop();
    await owner.sees("Camera offline");
    await owner.open("Live");
    await inspect(owner.page, "offline");
  },

  async "signing out asks for the token again, and so does renewing it"(owner) {
    await owner.open("System");
    await owner.press("Sign out");
    await owner.page.getByLabel("Token").fill(owner.daemon.command("token"));
    await owner.press("Sign in");
    await owner.page.getByRole("navigation").waitFor();
    owner.daemon.command("token", "--renew");
    await owner.page.getByLabel("Token").waitFor();
  },
};

for (const [screen, options] of Object.entries(screens)) {
  test(screen, async (t) => {
    const camera = await startCamera(scenes.empty);
    t.after(camera.stop);
    const daemon = await startDaemon(camera.url, { updates: true });
    t.after(daemon.stop);
    const owner = await Owner.arrive(t, browser, options, daemon, camera);
    const { page, faults } = owner;
    for (const [name, journey] of Object.entries(journeys)) {
      // Each journey starts where the last one ended, so the first failure ends them all.
      await journey(owner).catch(async (problem) => {
        await inspect(page, "failure");
        throw new Error(`${name}: ${problem.message} ${faults.join("\n")}`, { cause: problem });
      });
      assert.deepEqual(faults, [], name);
      t.diagnostic(name);
    }
  });
}
