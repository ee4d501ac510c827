import { z } from "zod";
import { CONTROL, MAX_K, Mode, Part, PoolPolicy } from "../../../events/refine/terms.ts";
import { dollarAmount, list, parseOrRefuse, seed, text, toggle, wholeNumber, word } from "../../base/parsing/fields.ts";
import { flagOf } from "../../base/parsing/flag-name.ts";
import { BENCH_NAMES, LAYOUT_NAMES } from "../../tasks/benchmarks/defaults.ts";
import { NETWORK_CHOICES } from "../../tasks/harbor/network.ts";
import { MAX_TASKS } from "../../tasks/limits.ts";
import { SUBSETS } from "../../tasks/workbuddy/subsets.ts";

export const MAX_CONCURRENCY = 1024;
export const DEFAULT_CONCURRENCY = 8;

const modes = list(word(Mode.options, { agg: "parallel", seq: "sequential" }))
  .refine((chosen) => chosen.length > 0, { error: "name parallel, sequential or both" })
  .refine((chosen) => new Set(chosen).size === chosen.length, { error: "names a mode twice; name each once" })
  .transform((chosen) => Mode.options.filter((mode) => chosen.includes(mode)));

/** In one order, however they were written. */
const parts = list(word(Part.options)).transform((chosen) => Part.options.filter((part) => chosen.includes(part)));

const BENCH_ALIASES = { jobbench: "jb", workbuddy: "wb" } as const;
export const benchName = word(BENCH_NAMES, BENCH_ALIASES);

const solver = word(["opencode", "codex", "claude-code", "oracle", "nop"], { oc: "opencode", cx: "codex" });

const names = list(text).refine((chosen) => chosen.length > 0, { error: "name at least one, or leave it out" });

/** What both a flag and a key of the settings file can set. The descriptions are the rows of docs/settings.md. */
export const RUN_FIELDS = {
  tasks: text.describe("The folder or list of tasks (default: `tasks`, or `benchmarks/BENCH`)"),
  bench: word(LAYOUT_NAMES, BENCH_ALIASES).describe("Reads `tasks` as a copy of this benchmark, or as Harbor tasks"),
  network: word(NETWORK_CHOICES).describe(
    "Who gets the public network that a Harbor task asks for (default: `closed`)",
  ),
  subset: word(SUBSETS).describe("The part of WorkBuddy Bench"),
  twoLevel: toggle.describe("Keeps only the LAB tasks that lie directly in a practice area (default: `false`)"),
  harness: text.describe("The folder of the base harness (default: a short system prompt, or the benchmark's)"),
  k: wholeNumber(1, MAX_K).describe("The width of the search (default: 1)"),
  mode: modes.describe("`parallel` (or `agg`), `sequential` (or `seq`), or both (default: `parallel`)"),
  modes: modes.describe("Another name for `mode`"),
  control: word([CONTROL]).describe("Also picks from as many rollouts of the base harness as a mode has"),
  pool: word(PoolPolicy.options).describe("What the selector picks from (default: `finals`)"),
  ablate: parts.describe("Parts of the method to leave out: `library`, `inv`, `dom`, `compose`"),
  thrifty: toggle.describe("Skips calls that cannot help (default: off in `run`, on in `learn`)"),
  seed: seed.describe("Shuffles the order of domains and tasks (default: in order of name)"),
  split: word(["all", "train", "test"]).describe("The half of the split file to use (default: `all`)"),
  splitFile: text.describe("A JSON file that lists train and test tasks"),
  onlyDomains: names.describe("Keeps only these domains"),
  onlyTasks: names.describe("Keeps only these tasks"),
  maxTasks: wholeNumber(1, MAX_TASKS).describe("Keeps this many tasks of each domain"),
  domainsAtOnce: wholeNumber(1, MAX_TASKS).describe("How many domains are worked side by side (default: all)"),
  workers: wholeNumber(1, MAX_TASKS).describe("The older name of `domainsAtOnce`"),
  concurrency: wholeNumber(0, MAX_CONCURRENCY).describe(
    `Calls at once in this process; 0 leaves all to workers (default: ${DEFAULT_CONCURRENCY})`,
  ),
  model: text.describe("Replaces the solver's model"),
  library: z
    .union([toggle, text], { error: "must be a name to share lessons under, or false" })
    .describe("A name shares lessons between runs; `false` turns lessons off (default: the run's own)"),
  budgetUsd: dollarAmount.describe("A cap on the run's total spend"),
  extend: toggle.describe("Accepts tasks added to an existing run (default: `false`)"),
  general: toggle.describe("Rejects an edit that holds a task's answers (default: `false`)"),
  keepStale: toggle.describe("Keeps finished tasks whose prompts or library changed (default: `false`)"),
  keepRollouts: toggle.describe("Also writes every rollout to the results folder (default: `false`)"),
  sandbox: word(["auto", "none", "bubblewrap", "container"]).describe(
    "What confines agents' processes (default: `auto`)",
  ),
};

export const RunOptions = z.object({ ...RUN_FIELDS, solver, substrate: solver, detach: toggle }).partial();
/** The flags of `run`, as text from a command line or as typed values. */
export type RunOptions = z.input<typeof RunOptions>;
export type RunValues = z.output<typeof RunOptions>;

export function parseRunOptions(options: RunOptions): RunValues {
  return parseFlags(RunOptions, options);
}

export function parseFlags<Values>(schema: z.ZodType<Values>, options: object): Values {
  const given = Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));
  return parseOrRefuse(schema, given, ([key = ""]) => flagOf(String(key)));
}
