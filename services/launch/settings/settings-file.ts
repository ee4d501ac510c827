import { z } from "zod";
import { Component } from "../../../events/roles/solver-profile.ts";
import { TaskRules } from "../../../events/task.ts";
import { decimal, list, mapping, seconds, text, wholeNumber, word } from "../../base/parsing/fields.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { parseYaml, type YamlFile } from "../../base/parsing/yaml.ts";
import { AgentLayoutName } from "../../harness/origin.ts";
import { Columns } from "../../tasks/list/columns.ts";
import { AgentEntry, allowedHost, PriceEntry, variableName } from "./agent-entry.ts";

import { CONFIG_NAME } from "./location.ts";
import { RepoEntry } from "./repo-entry.ts";
import { RUN_FIELDS } from "./run-options.ts";

export const MAX_SETTINGS_BYTES = 256 * 1024;
const MAX_ATTEMPTS = 20;
const MAX_WAIT_SECONDS = 3600;
export const DEFAULT_LEASE_SECONDS = 30;
export const DEFAULT_RETRY = { attempts: 2, delaySeconds: 5 };

/** A comma between braces belongs to its glob. */
const globs = z.preprocess((value) => (typeof value === "string" ? value.split(/,(?![^{]*\})/) : value), list(text));

const EnvironmentEntry = mapping({
  image: text
    .regex(/^\w[\w.\-/:@]*$/, { error: "must be an image's name, such as python:3.12" })
    .describe("The image of the agents' containers"),
  dockerfile: text.describe("A Dockerfile, or its folder, to build that image from"),
  memoryMb: wholeNumber(16, 2 ** 24).describe("A cap on memory, in megabytes"),
  cpus: decimal(0.1, 4096).describe("A cap on processor cores"),
  processes: wholeNumber(4, 2 ** 20).describe("A cap on the number of processes"),
});

export const FileValues = mapping({
  ...RUN_FIELDS,
  prompts: text.describe("A folder whose files replace the packaged prompts of the same names"),
  protect: globs.describe("Globs of the harness's files that no edit may change"),
  layout: word(AgentLayoutName.options).describe(
    "Whose files to read in a project that has several agents' (default: the solver's)",
  ),
  components: list(word(Component.options)).describe(
    "What the solver can use besides plain instructions: `skills`, `scripts`, `subagents`, `hooks` (default: all; for a command agent, those in its base harness)",
  ),
  deliverable: word(TaskRules.shape.deliverable.options).describe(
    "What counts as the work: files in `output/`, the reply, or a changed state (default: `files`; `reply` for a list with `expected`)",
  ),
  columns: Columns.describe("A list's own names for its fields, as in `{ request: Title }`"),
  repo: RepoEntry,
  environment: EnvironmentEntry,
  verifier: mapping({
    allowHosts: list(allowedHost).describe("Hosts that a Harbor task's verifier may reach, beyond the task's own"),
    env: list(variableName).describe("The names of the variables that it may ask for"),
    reward: text.describe("Which of several rewards is the score (default: `reward`, else their mean)"),
  }),
  leaseSeconds: seconds(0.1, MAX_WAIT_SECONDS).describe(
    `How long a silent worker keeps its call (default: ${DEFAULT_LEASE_SECONDS})`,
  ),
  retry: mapping({
    attempts: wholeNumber(1, MAX_ATTEMPTS).describe(
      `Attempts in all at a call that fails (default: ${DEFAULT_RETRY.attempts})`,
    ),
    delaySeconds: seconds(0, MAX_WAIT_SECONDS).describe(
      `The wait between them (default: ${DEFAULT_RETRY.delaySeconds})`,
    ),
  }),
  agents: mapping({
    solver: AgentEntry.describe("Does the tasks"),
    improver: AgentEntry.describe("Edits harnesses (default: the solver)"),
    selector: AgentEntry.describe("Compares outputs, and writes lessons (default: the improver)"),
    judge: AgentEntry.describe("Grades outputs (default: the selector)"),
  }),
  prices: z
    .record(z.string(), PriceEntry, {
      error: 'must hold lines like "provider/model: { input: 3, output: 15 }"',
    })
    .describe("Your own prices, by `PROVIDER/MODEL` (default: the built-in table)"),
});

export type SettingsFile = YamlFile<z.output<typeof FileValues>>;

export async function readSettingsFile(file: string | undefined): Promise<SettingsFile> {
  if (file === undefined) return { values: {}, placeOf: () => CONFIG_NAME };
  return parseYaml(FileValues, textOfFile(file, MAX_SETTINGS_BYTES), file);
}
