import { z } from "zod";
import { Component } from "../../../events/roles/solver-profile.ts";
import { TaskRules } from "../../../events/task.ts";
import { decimal, list, mapping, seconds, text, wholeNumber, word } from "../../base/parsing/fields.ts";
import { readTextFile } from "../../base/parsing/text-file.ts";
import { parseYaml, type YamlFile } from "../../base/parsing/yaml.ts";
import { AgentLayoutName } from "../../harness/origin.ts";
import { Columns } from "../../tasks/list/columns.ts";
import { AgentEntry, allowedHost, PriceEntry, variableName } from "./agent-entry.ts";

import { CONFIG_NAME } from "./location.ts";
import { RepoEntry } from "./repo-entry.ts";
import { RUN_FIELDS } from "./run-options.ts";

const MAX_SETTINGS_BYTES = 256 * 1024;
const MAX_ATTEMPTS = 20;
const MAX_WAIT_SECONDS = 3600;

/** A comma between braces belongs to its glob. */
const globs = z.preprocess((value) => (typeof value === "string" ? value.split(/,(?![^{]*\})/) : value), list(text));

const EnvironmentEntry = mapping({
  image: text.regex(/^\w[\w.\-/:@]*$/, { error: "must be an image's name, such as python:3.12" }),
  dockerfile: text,
  memoryMb: wholeNumber(16, 2 ** 24),
  cpus: decimal(0.1, 4096),
  processes: wholeNumber(4, 2 ** 20),
});

const FileValues = mapping({
  ...RUN_FIELDS,
  prompts: text,
  protect: globs,
  layout: word(AgentLayoutName.options),
  components: list(word(Component.options)),
  deliverable: word(TaskRules.shape.deliverable.options),
  columns: Columns,
  repo: RepoEntry,
  environment: EnvironmentEntry,
  verifier: mapping({ allowHosts: list(allowedHost), env: list(variableName), reward: text }),
  leaseSeconds: seconds(0.1, MAX_WAIT_SECONDS),
  retry: mapping({ attempts: wholeNumber(1, MAX_ATTEMPTS), delaySeconds: seconds(0, MAX_WAIT_SECONDS) }),
  agents: mapping({ solver: AgentEntry, improver: AgentEntry, selector: AgentEntry, judge: AgentEntry }),
  prices: z.record(z.string(), PriceEntry, {
    error: 'must hold lines like "provider/model: { input: 3, output: 15 }"',
  }),
});

export type SettingsFile = YamlFile<z.output<typeof FileValues>>;

export async function readSettingsFile(file: string | undefined): Promise<SettingsFile> {
  if (file === undefined) return { values: {}, placeOf: () => CONFIG_NAME };
  return parseYaml(FileValues, await readTextFile(file, MAX_SETTINGS_BYTES), file);
}
