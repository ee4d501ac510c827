import { resolve } from "node:path";
import { type AgentSettings, callsNoModel } from "../../../events/agent.ts";
import type { RetryPolicy } from "../../../events/launch.ts";
import { AgentName, type Mode, type Part, type PoolPolicy } from "../../../events/refine/terms.ts";
import type { Component } from "../../../events/roles/solver-profile.ts";
import { variable } from "../../base/environment.ts";
import { keepOutOfLog } from "../../base/logger.ts";
import { flagOf } from "../../base/parsing/flag-name.ts";
import { refusal } from "../../base/refusal.ts";
import type { AgentLayoutName } from "../../harness/origin.ts";
import { benchFolder, type LayoutName, solverSeconds } from "../../tasks/benchmarks/defaults.ts";
import { bringsContainers, type TaskSettings } from "../../tasks/sources.ts";
import type { StreamChoice } from "../../tasks/stream.ts";
import { type ModelChoice, resolveAgents } from "./agents.ts";
import { readConfinement } from "./confinement.ts";
import { withListedFacts } from "./listed-models.ts";
import { CONFIG_NAME, type Location } from "./location.ts";
import { repoSettings, withRepoMounts } from "./repo.ts";
import {
  DEFAULT_CONCURRENCY,
  parseRunOptions,
  type RUN_FIELDS,
  type RunOptions,
  type RunValues,
} from "./run-options.ts";
import { DEFAULT_LEASE_SECONDS, DEFAULT_RETRY, readSettingsFile, type SettingsFile } from "./settings-file.ts";

export { RunOptions } from "./run-options.ts";

/** Flags, environment, file and defaults in one. Every path is absolute. */
export interface Settings extends TaskSettings, StreamChoice {
  harness: string | undefined;
  /** The agent whose files are the harness, in a project that has several agents'. */
  layout: AgentLayoutName | undefined;
  prompts: string | undefined;
  /** Those that the solver can use. Undefined leaves that to its kind. */
  components: Component[] | undefined;
  /** Globs of the harness's files that no edit may change. */
  protect: string[];
  /** No edit may hold a task's answers. */
  general: boolean;
  k: number;
  modes: Mode[];
  control: boolean;
  pool: PoolPolicy;
  /** The parts of the method that are left out. */
  ablate: Part[];
  /** Skips calls that cannot help. Undefined leaves that to the command. */
  thrifty: boolean | undefined;
  agents: Record<AgentName, AgentSettings>;
  /** A name shares the library between runs; false turns it off. */
  library: boolean | string;
  /** Undefined means all. */
  domainsAtOnce: number | undefined;
  /** Calls at once in this process. */
  concurrency: number;
  retry: RetryPolicy;
  leaseSeconds: number;
  budgetUsd: number | undefined;
  extend: boolean;
  keepStale: boolean;
  /** The results folder also gets every rollout. */
  keepRollouts: boolean;
  /** Hands the run to a live `serve`. */
  detach: boolean;
}

export async function loadSettings(location: Location, options: RunOptions, cwd: string): Promise<Settings> {
  const flags = parseRunOptions(options);
  const file = forBench(await readSettingsFile(location.configFile), flags.bench);
  const { prompts, components, retry, leaseSeconds } = file.values;
  const { projectDirectory } = location;
  const chosen = { ...file.values, ...flags };
  const pathOf = pathsIn(location, flags, file, cwd);
  const models = modelChoices(location, flags, file);
  const solverKind = flags.solver ?? flags.substrate;
  if (location.configFile === undefined && !models.solver && !callsNoModel(solverKind)) {
    throw refusal(
      CONFIG_NAME,
      `there is no such file in ${projectDirectory}; write one with "harness2 init", or pass --model PROVIDER/MODEL`,
    );
  }
  const ofTasks = taskSettings(location, flags, file, cwd);
  const settings: Settings = {
    ...ofTasks,
    harness: pathOf("harness"),
    layout: chosen.layout,
    prompts: prompts && resolve(projectDirectory, prompts),
    components,
    protect: chosen.protect ?? [],
    general: chosen.general ?? false,
    k: chosen.k ?? 1,
    modes: eitherName("mode", "modes", flags, file) ?? ["parallel"],
    control: chosen.control !== undefined,
    pool: chosen.pool ?? "finals",
    ablate: chosen.ablate ?? [],
    thrifty: chosen.thrifty,
    seed: chosen.seed,
    split: chosen.split ?? "all",
    splitFile: pathOf("splitFile"),
    onlyDomains: chosen.onlyDomains,
    onlyTasks: chosen.onlyTasks,
    maxTasks: chosen.maxTasks,
    agents: resolveAgents(
      file,
      models,
      await readConfinement(file, flags, { projectDirectory, tasks: ofTasks.tasks }),
      projectDirectory,
      solverKind,
    ),
    library: chosen.library ?? true,
    domainsAtOnce: eitherName("domainsAtOnce", "workers", flags, file),
    concurrency: chosen.concurrency ?? DEFAULT_CONCURRENCY,
    retry: { ...DEFAULT_RETRY, ...retry },
    leaseSeconds: leaseSeconds ?? DEFAULT_LEASE_SECONDS,
    budgetUsd: chosen.budgetUsd,
    extend: chosen.extend ?? false,
    keepStale: chosen.keepStale ?? false,
    keepRollouts: chosen.keepRollouts ?? false,
    detach: flags.detach ?? false,
  };
  const { bench, agents, repo } = settings;
  agents.solver = withRepoMounts(agents.solver, repo);
  fitToContainers(settings);
  if (flags.network && !agents.solver.verifies) {
    throw refusal("--network", "is for Harbor tasks; for others, name hosts in the agent's allowHosts");
  }
  for (const name of AgentName.options) agents[name] = await withListedFacts(agents[name]);
  for (const { apiKeyEnv, env } of Object.values(agents)) keepOutOfLog(location.environment, [apiKeyEnv, ...env]);
  keepOutOfLog(location.environment, settings.verifier?.env ?? []);
  if (bench !== "lab" && bench !== "jb") return settings;
  if (file.values.agents?.solver?.timeoutSeconds === undefined) {
    agents.solver.timeoutSeconds = solverSeconds(bench, agents.solver.kind);
  }
  // The improver tries out the scripts that it writes for the solver.
  for (const agent of [agents.solver, agents.improver]) agent.toolkit ??= bench;
  return settings;
}

/** A task that brings its own container is solved in that, whatever confines the other agents. */
function fitToContainers(settings: Settings): void {
  const { image, ...solver } = settings.agents.solver;
  if (bringsContainers(settings)) settings.agents.solver = { ...solver, sandbox: "container", verifies: true };
  else if (callsNoModel(solver.kind)) {
    throw refusal(
      `the ${solver.kind} solver`,
      `is for Harbor tasks, and ${settings.tasks} holds none; choose another solver`,
    );
  }
  if (callsNoModel(solver.kind)) Object.assign(settings, { withSolutions: solver.kind === "oracle", library: false });
}

/** Where the tasks are, for commands that need no agent. */
export async function loadTaskSettings(location: Location, options: RunOptions, cwd: string): Promise<TaskSettings> {
  const flags = parseRunOptions(options);
  return taskSettings(location, flags, forBench(await readSettingsFile(location.configFile), flags.bench), cwd);
}

/** When `--bench` names another benchmark than the file does, the file's settings for its own tasks are dropped. */
export function forBench(file: SettingsFile, flagged: LayoutName | undefined): SettingsFile {
  if (flagged === undefined || flagged === (file.values.bench ?? "harbor")) return file;
  const { tasks, harness, layout, protect, deliverable, twoLevel, subset, repo, ...values } = file.values;
  return { ...file, values };
}

function pathsIn({ projectDirectory }: Location, flags: RunValues, file: SettingsFile, cwd: string) {
  return (key: "tasks" | "harness" | "splitFile") => {
    const path = flags[key] ?? file.values[key];
    return path && resolve(key in flags ? cwd : projectDirectory, path);
  };
}

export function taskSettings(location: Location, flags: RunValues, file: SettingsFile, cwd: string): TaskSettings {
  const {
    bench,
    subset,
    twoLevel = false,
    deliverable = "files",
    columns,
    network,
    verifier,
  } = { ...file.values, ...flags };
  if (twoLevel && bench !== "lab") {
    throw refusal(flags.twoLevel ? "--two-level" : file.placeOf(["twoLevel"]), "is for --bench lab alone; remove it");
  }
  if (subset && bench !== "wb") {
    throw refusal(flags.subset ? "--subset" : file.placeOf(["subset"]), "is for --bench wb alone; remove it");
  }
  if ((bench === "lab" || bench === "jb") && deliverable !== "files") {
    throw refusal(file.placeOf(["deliverable"]), "a benchmark grades files; remove it");
  }
  const repo = repoSettings(file, location.projectDirectory);
  if (bench && repo) throw refusal(file.placeOf(["repo"]), "a benchmark has its own files; remove it");
  const usual = resolve(location.projectDirectory, bench && bench !== "harbor" ? benchFolder(bench) : "tasks");
  const { env, timeoutSeconds } = file.values.agents?.solver ?? {};
  return {
    tasks: pathsIn(location, flags, file, cwd)("tasks") ?? usual,
    bench,
    ...(subset && { subset }),
    twoLevel,
    deliverable,
    ...(columns && { columns }),
    ...(repo && { repo }),
    ...(network && { network }),
    ...(verifier && { verifier }),
    ...(env && { solverEnv: [...new Set(env)].sort() }),
    ...(timeoutSeconds !== undefined && { ownTimeout: true }),
  };
}

/** A setting with two names. A flag of either name wins over a key of either. */
function eitherName<Key extends keyof typeof RUN_FIELDS>(name: Key, other: Key, flags: RunValues, file: SettingsFile) {
  const valueIn = (values: Pick<RunValues, Key>, place: string, usual: string) => {
    if (values[name] === undefined || values[other] === undefined) return values[name] ?? values[other];
    throw refusal(place, `is another spelling of "${usual}"; keep one of the two`);
  };
  return valueIn(flags, flagOf(other), flagOf(name)) ?? valueIn(file.values, file.placeOf([other]), name);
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
