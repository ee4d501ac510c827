import { z } from "zod";
import { CONTROL, MAX_K, Mode, Part, PoolPolicy } from "../../../events/refine/terms.ts";
import { dollarAmount, list, parseOrRefuse, seed, text, toggle, wholeNumber, word } from "../../base/parsing/fields.ts";
import { flagOf } from "../../base/parsing/flag-name.ts";
import { BENCH_NAMES, LAYOUT_NAMES } from "../../tasks/benchmarks/defaults.ts";
import { NETWORK_CHOICES } from "../../tasks/harbor/network.ts";
import { MAX_TASKS } from "../../tasks/limits.ts";
import { SUBSETS } from "../../tasks/workbuddy/subsets.ts";

export const MAX_CONCURRENCY = 1024;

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

/** What both a flag and a key of the settings file can set. */
export const RUN_FIELDS = {
  tasks: text,
  bench: word(LAYOUT_NAMES, BENCH_ALIASES),
  network: word(NETWORK_CHOICES),
  subset: word(SUBSETS),
  twoLevel: toggle,
  harness: text,
  k: wholeNumber(1, MAX_K),
  mode: modes,
  modes,
  control: word([CONTROL]),
  pool: word(PoolPolicy.options),
  ablate: parts,
  thrifty: toggle,
  seed,
  split: word(["all", "train", "test"]),
  splitFile: text,
  onlyDomains: names,
  onlyTasks: names,
  maxTasks: wholeNumber(1, MAX_TASKS),
  domainsAtOnce: wholeNumber(1, MAX_TASKS),
  workers: wholeNumber(1, MAX_TASKS),
  concurrency: wholeNumber(0, MAX_CONCURRENCY),
  model: text,
  library: z.union([toggle, text], { error: "must be a name to share lessons under, or false" }),
  budgetUsd: dollarAmount,
  extend: toggle,
  general: toggle,
  keepStale: toggle,
  keepRollouts: toggle,
  sandbox: word(["auto", "none", "bubblewrap", "container"]),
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
