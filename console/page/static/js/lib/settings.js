// Changes the device's settings without undoing what another browser has saved.

import { ask, url } from "./api.js";

/** Stands for a password that the device has, and keeps it when it is sent back. */
export const kept = "***";

/**
 * Makes changes from the settings as they are at this moment, and resolves once they are in use.
 * @param {(values: SettingsValues) => object} edit returns the changes, shaped as the values
 * @returns {Promise<SettingsState>}
 */
export async function changeSettings(edit) {
  /** @type {SettingsState} */
  const { values, revision } = await ask("GET", "settings");
  return ask("PATCH", url`settings?revision=${revision}`, { body: edit(values) });
}
