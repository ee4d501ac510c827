import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as assert from "uvu/assert";
import { UserError } from "../../../services/base/user-error.ts";
import { locate } from "../../../services/launch/settings/location.ts";
import { loadSettings } from "../../../services/launch/settings/settings.ts";
import { scratch } from "../../support/scratch.ts";

/** A new folder with these files. `{ link }` makes a symbolic link. */
export function project(files = {}, directory = scratch("project")) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(directory, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.link === undefined || typeof content === "string") writeFileSync(path, content);
    else symlinkSync(content.link, path);
  }
  return directory;
}

export async function settingsIn(directory, options = {}, environment = {}) {
  return loadSettings(await locate({}, directory, environment), options, directory);
}

/** Asserts a one-line refusal that matches, and gives its message. */
export async function refused(promise, pattern) {
  const error = await promise.then(
    () => assert.unreachable(`accepted; expected ${pattern}`),
    (error) => error,
  );
  assert.instance(error, UserError, error.stack);
  assert.not.match(error.message, /\p{Cc}/u);
  assert.ok(pattern.test(error.message), `${pattern} does not match: ${error.message}`);
  return error.message;
}
