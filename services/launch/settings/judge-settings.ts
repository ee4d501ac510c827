import { resolve } from "node:path";
import { type AgentSettings, confinementOf } from "../../../events/agent.ts";
import { agentFor, type LaunchPins } from "../../../events/launch.ts";
import { variable } from "../../base/environment.ts";
import type { TaskSettings } from "../../tasks/sources.ts";
import { resolveJudge } from "./agents.ts";
import { type ProjectPaths, readConfinement } from "./confinement.ts";
import { withListedFacts } from "./listed-models.ts";
import type { Location } from "./location.ts";
import { withRepoMounts } from "./repo.ts";
import { DEFAULT_CONCURRENCY, parseRunOptions, type RunOptions, type RunValues } from "./run-options.ts";
import { forBench, type Settings, taskSettings } from "./settings.ts";
import { readSettingsFile, type SettingsFile } from "./settings-file.ts";

const KEY_VARIABLE = "HARNESS2_JUDGE_API_KEY";
const MODEL_VARIABLE = "HARNESS2_JUDGE_MODEL";
const URL_VARIABLE = "HARNESS2_JUDGE_BASE_URL";

export interface JudgeSettings
  extends TaskSettings,
    Pick<Settings, "prompts" | "concurrency" | "retry" | "leaseSeconds"> {
  judge: AgentSettings;
  budgetUsd: number | null;
  detach: boolean;
}

/** Whether the file or a variable sets up a judge. If not, the run's selector judges. */
export async function hasOwnJudge({ configFile, environment }: Location): Promise<boolean> {
  const { agents } = (await readSettingsFile(configFile)).values;
  return (
    Boolean(agents?.judge) || [MODEL_VARIABLE, URL_VARIABLE, KEY_VARIABLE].some((name) => variable(environment, name))
  );
}

async function confinementOfJudge(file: SettingsFile, flags: RunValues, paths: ProjectPaths, selector: AgentSettings) {
  const isSet = (flags.sandbox ?? file.values.sandbox ?? file.values.environment) !== undefined;
  return isSet ? readConfinement(file, flags, paths, selector.sandbox) : confinementOf(selector);
}

/** A launch's pins, or the settings of one that is yet to be pinned. */
interface LaunchTerms extends Pick<LaunchPins, "agents" | "retry" | "leaseSeconds"> {
  budgetUsd: number | null | undefined;
  selector?: AgentSettings;
}

/** Whatever the flags and the file leave unset comes from the launch. */
export async function loadJudgeSettings(
  location: Location,
  options: RunOptions,
  cwd: string,
  pins: LaunchTerms,
): Promise<JudgeSettings> {
  const { environment, projectDirectory } = location;
  const flags = parseRunOptions(options);
  const file = forBench(await readSettingsFile(location.configFile), flags.bench);
  const { prompts, retry, leaseSeconds, concurrency, budgetUsd } = { ...file.values, ...flags };
  const model = flags.model ?? variable(environment, MODEL_VARIABLE);
  const choice = model === undefined ? undefined : { model, place: flags.model ? "--model" : MODEL_VARIABLE };
  const baseUrl = variable(environment, URL_VARIABLE);
  const endpoint = {
    ...(baseUrl && { baseUrl }),
    ...(variable(environment, KEY_VARIABLE) && { apiKeyEnv: KEY_VARIABLE }),
  };
  const selector = pins.selector ?? agentFor(pins, "selector");
  const tasks = taskSettings(location, flags, file, cwd);
  return {
    ...tasks,
    judge: await withListedFacts({
      ...withRepoMounts(resolveJudge(file, selector, choice, endpoint, projectDirectory), tasks.repo),
      ...(await confinementOfJudge(file, flags, { projectDirectory, tasks: tasks.tasks }, selector)),
    }),
    prompts: prompts && resolve(projectDirectory, prompts),
    concurrency: concurrency ?? DEFAULT_CONCURRENCY,
    retry: { ...pins.retry, ...retry },
    leaseSeconds: leaseSeconds ?? pins.leaseSeconds,
    budgetUsd: budgetUsd ?? pins.budgetUsd ?? null,
    detach: flags.detach ?? false,
  };
}
