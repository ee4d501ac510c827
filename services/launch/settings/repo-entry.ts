import { z } from "zod";
import { list, mapping, seconds, text } from "../../base/parsing/fields.ts";
import { DEFAULT_CHECK_SECONDS } from "../../tasks/repository/repo-settings.ts";
import { allowedHost, MAX_TIMEOUT_SECONDS, mount, variableName } from "./agent-entry.ts";

/** Unlike other lists, one of globs is not split at commas, which `{a,b}` holds. */
const globs = z.preprocess(
  (value) => (typeof value === "string" ? [value] : value),
  z.array(text, { error: 'must be a list, such as ["test/**"]' }),
);

export const RepoEntry = mapping({
  path: text.describe("The git repository that the tasks work in (default: `.`)"),
  setup: text.describe("The shell command that installs its dependencies"),
  setupHosts: list(allowedHost).describe("The hosts that setup may reach"),
  setupEnv: list(variableName).describe("The names of the variables that setup alone may see"),
  setupMounts: list(mount).describe("Paths that setup alone may read"),
  setupFiles: globs.describe("Globs of the files on which setup depends (default: the usual lock files and manifests)"),
  check: text.describe("The shell command that grades a patch; exit code 0 scores 1"),
  checkSeconds: seconds(0.1, MAX_TIMEOUT_SECONDS).describe(
    `A check that takes longer scores 0 (default: ${DEFAULT_CHECK_SECONDS})`,
  ),
  tests: globs.describe("Globs of the files that are tests (default: the usual names)"),
  mounts: list(mount).describe("Paths that setup, the agent and the check may all read"),
});
