import { resolve } from "node:path";
import type { AgentSettings } from "../../events/agent.ts";
import type { RetryPolicy } from "../../events/launch.ts";
import type { AgentName, Mode, PoolPolicy, TaskRules } from "../../events/method.ts";
import type { StreamChoice } from "../tasks/stream.ts";
import { type ModelChoice, resolveAgents } from "./agents.ts";
import { type Location, variable } from "./location.ts";
import { refusal } from "./refusal.ts";
import { parseRunOptions, type RunOptions, type RunValues } from "./run-options.ts";
import { readSettingsFile, type SettingsFile } from "./settings-file.ts";

export { RunOptions } from "./run-options.ts";

export const DEFAULT_CONCURRENCY = 8;
const DEFAULT_LEASE_SECONDS = 30;
const DEFAULT_RETRY: RetryPolicy = { attempts: 2, delaySeconds: 5 };

/** Flags, environment, file and defaults in one. Every path is absolute. */
export interface Settings extends StreamChoice {
  tasks: string;
  harness: string | undefined;
  prompts: string | undefined;
  deliverable: TaskRules["deliverable"];
  k: number;
  modes: Mode[];
  pool: PoolPolicy;
  agents: Record<AgentName, AgentSettings>;
  /** A name shares the library between runs; false turns it off. */
  library: boolean | string;
  /** Domains at once. Undefined means all. */
  workers: number | undefined;
  /** Calls at once in this process. */
  concurrency: number;
  retry: RetryPolicy;
  leaseSeconds: number;
  budgetUsd: number | undefined;
  extend: boolean;
  keepStale: boolean;
  /** Hands the run to a live `serve`. */
  detach: boolean;
}

export async function loadSettings(location: Location, options: RunOptions, cwd: string): Promise<Settings> {
  const flags = parseRunOptions(options);
  const file = await readSettingsFile(location.configFile);
  const { projectDirectory } = location;
  const { prompts, deliverable, retry, leaseSeconds } = file.values;
  const chosen = { ...file.values, ...flags };
  const pathOf = (key: "tasks" | "harness" | "splitFile") =>
    chosen[key] && resolve(key in flags ? cwd : projectDirectory, chosen[key]);
  return {
    tasks: pathOf("tasks") ?? resolve(projectDirectory, "tasks"),
    harness: pathOf("harness"),
    prompts: prompts && resolve(projectDirectory, prompts),
    deliverable: deliverable ?? "files",
    k: chosen.k ?? 1,
    modes: modesOf(flags, "--modes") ?? modesOf(file.values, file.placeOf(["modes"])) ?? ["parallel"],
    pool: chosen.pool ?? "finals",
    seed: chosen.seed,
    split: chosen.split ?? "all",
    splitFile: pathOf("splitFile"),
    onlyDomains: chosen.onlyDomains,
    onlyTasks: chosen.onlyTasks,
    maxTasks: chosen.maxTasks,
    agents: resolveAgents(
      file,
      modelChoices(location, flags, file),
      chosen.sandbox ?? "auto",
      projectDirectory,
      flags.substrate,
    ),
    library: chosen.library ?? true,
    workers: chosen.workers,
    concurrency: chosen.concurrency ?? DEFAULT_CONCURRENCY,
    retry: { ...DEFAULT_RETRY, ...retry },
    leaseSeconds: leaseSeconds ?? DEFAULT_LEASE_SECONDS,
    budgetUsd: chosen.budgetUsd,
    extend: chosen.extend ?? false,
    keepStale: chosen.keepStale ?? false,
    detach: flags.detach ?? false,
  };
}

function modesOf({ mode, modes }: RunValues, place: string): Mode[] | undefined {
  if (mode && modes) throw refusal(place, 'is another spelling of "mode"; keep one of the two');
  return mode ?? modes;
}

function modelChoices({ environment }: Location, flags: RunValues, file: SettingsFile) {
  const choice = (model: string | undefined, place: string): ModelChoice | undefined =>
    model === undefined ? undefined : { model, place };
  const fromVariable = (name: string) => choice(variable(environment, name), name);
  return {
    solver:
      choice(flags.model, "--model") ??
      fromVariable("HARNESS2_SOLVER_MODEL") ??
      choice(file.values.model, file.placeOf(["model"])),
    improver: fromVariable("HARNESS2_IMPROVER_MODEL"),
  };
}
