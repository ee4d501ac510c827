import { join } from "node:path";
import { composeFeatures } from "./compose.ts";
import { type ContainerSettings, type HarborTask, has, partOf } from "./harbor-task.ts";
import { isRange, ruleOf } from "./network.ts";
import { MAIN_SERVICE } from "./task-config.ts";

export const COMPOSE_FILE = "docker-compose.yaml";

type Found = string | false | undefined;
const found = (items: Found[]) => items.filter((item) => typeof item === "string");

function features(task: HarborTask): string[] {
  const { environment, agent, verifier, steps, artifacts } = task.config;
  const isElsewhere = ({ service }: { service: string }) => service !== MAIN_SERVICE;
  const hosts = [agent, verifier].flatMap((phase) => ruleOf(phase, environment).allowed_hosts ?? []);
  const isBuilt = !environment.docker_image && has(task, "environment", "Dockerfile");
  return found([
    ...(has(task, "environment", COMPOSE_FILE)
      ? composeFeatures(join(partOf(task, "environment"), COMPOSE_FILE), isBuilt)
      : []),
    steps.length > 0 && "steps",
    (environment.gpus ?? 0) > 0 && "a GPU",
    environment.tpu && "a TPU",
    environment.os === "windows" && "Windows",
    environment.mcp_servers.length > 0 && "MCP servers",
    (verifier.environment_mode === "separate" || verifier.environment) && "a separate verifier environment",
    artifacts.some(isElsewhere) && "an artifact of another service",
    verifier.collect.some(isElsewhere) && "a collect command in another service",
    hosts.some(isRange) && "a range of addresses in allowed_hosts",
    has(task, "trajectory.json") && "an earlier conversation (trajectory.json)",
  ]);
}

/** Harbor's models take these values, and nothing can run under them. */
function senseless({ config: { environment, agent, verifier } }: HarborTask): string[] {
  const { healthcheck, skills_dir } = environment;
  const amounts = [
    ["agent.timeout_sec", agent.timeout_sec],
    ["verifier.timeout_sec", verifier.timeout_sec],
    ...verifier.collect.map(({ timeout_sec }) => ["verifier.collect.timeout_sec", timeout_sec] as const),
    ["environment.build_timeout_sec", environment.build_timeout_sec],
    ["environment.healthcheck.timeout_sec", healthcheck?.timeout_sec],
    ["environment.cpus", environment.cpus],
    ["environment.memory_mb", environment.memory_mb],
  ] as const;
  return found([
    ...amounts.map(([key, amount = 1]) => amount <= 0 && `task.toml: ${key} must be above 0`),
    Boolean(skills_dir) && !skills_dir?.startsWith("/") && "task.toml: environment.skills_dir must begin with /",
  ]);
}

function missing(task: HarborTask, { withSolutions }: ContainerSettings): string[] {
  const hasImage = task.config.environment.docker_image || has(task, "environment", "Dockerfile");
  return found([
    !has(task, "instruction.md") && "it has no instruction.md",
    !hasImage && "it has neither environment/Dockerfile nor a docker_image",
    !has(task, "tests", "test.sh") && "it has no tests/test.sh",
    withSolutions && !has(task, "solution", "solve.sh") && "it has no solution/solve.sh for the oracle to run",
  ]);
}

/** Harbor fills in a value only if the whole of it is one `${NAME}`. */
function ungranted(variables: Record<string, string>, granted: string[] = [], setting: string): string[] {
  const asked = Object.values(variables).flatMap((value) => /^\$\{([^}:]+)\}$/.exec(value)?.[1] ?? []);
  const names = [...new Set(asked)].filter((name) => !granted.includes(name)).join(", ");
  return names ? [`it asks for your ${names}; to grant that, add "env: [${names}]" under ${setting}`] : [];
}

/** Why a task cannot run as it is written. Empty if it can. */
export function obstacles(task: HarborTask, settings: ContainerSettings): string[] {
  const needed = features(task);
  // Such a task keeps its files elsewhere, so none is called missing.
  if (needed.length > 0) return [`not supported: ${needed.join(", ")}`];
  const { environment, verifier, solution } = task.config;
  return [
    ...senseless(task),
    ...missing(task, settings),
    ...ungranted(environment.env, settings.solverEnv, "agents.solver"),
    ...ungranted(settings.withSolutions ? solution.env : {}, settings.solverEnv, "agents.solver"),
    ...ungranted(verifier.env, settings.verifier?.env, "verifier"),
  ];
}
