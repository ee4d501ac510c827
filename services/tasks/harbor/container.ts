import { posix } from "node:path";
import type { TaskContainer } from "../../../events/container.ts";
import { refusal } from "../../base/refusal.ts";
import { entryOf } from "../entries.ts";
import type { ContainerContent } from "../task-source.ts";
import { type ContainerSettings, type HarborTask, has, partOf } from "./harbor-task.ts";
import { hostsOf, ruleOf } from "./network.ts";
import type { TaskConfig } from "./task-config.ts";
import { contextFiles, scriptFiles } from "./task-files.ts";
import { COMPOSE_FILE } from "./unsupported.ts";

/** An agent may leave files here without the task saying so. */
const ARTIFACTS_FOLDER = "/logs/artifacts";
/** A week. TOML can say `inf`, and a timer cannot wait for ever. */
const MAX_SECONDS = 7 * 24 * 3600;

const bounded = (seconds: number) => Math.min(Math.max(seconds, 0), MAX_SECONDS);

/** `graded` takes the place of tests/test.sh. */
export function containerOf(
  task: HarborTask,
  settings: ContainerSettings,
  graded?: Pick<ContainerContent["verifier"], "kind" | "files">,
): ContainerContent {
  const { environment, agent, verifier, solution } = task.config;
  const { network = "closed", verifier: granted = {} } = settings;
  const { cpus, memory_mb: memoryMb, workdir, skills_dir: skills, healthcheck } = environment;
  const verifierHosts = hostsOf(ruleOf(verifier, environment), network !== "closed");
  return {
    ...imageOf(task),
    ...userOf(agent),
    variables: environment.env,
    env: settings.solverEnv ?? [],
    hosts: hostsOf(ruleOf(agent, environment), network === "public"),
    caps: { ...(cpus && { cpus }), ...(memoryMb && { memoryMb }) },
    ...(workdir && { workdir }),
    ...(agent.timeout_sec && !settings.ownTimeout && { timeoutSeconds: bounded(agent.timeout_sec) }),
    ...(skills && { skills }),
    ...(healthcheck && {
      healthcheck: {
        command: healthcheck.command,
        intervalSeconds: bounded(healthcheck.interval_sec),
        timeoutSeconds: bounded(healthcheck.timeout_sec),
        startSeconds: bounded(healthcheck.start_period_sec),
        startIntervalSeconds: bounded(healthcheck.start_interval_sec),
        retries: Math.min(Math.max(healthcheck.retries, 0), Number.MAX_SAFE_INTEGER),
      },
    }),
    collect: verifier.collect.map((hook) => ({
      command: hook.command,
      timeoutSeconds: bounded(hook.timeout_sec),
      ...userOf(hook),
    })),
    artifacts: artifactsOf(task.config),
    verifier: {
      ...(graded ?? { kind: "script", files: filesWith(task, "tests", "test.sh") }),
      ...userOf(verifier),
      variables: verifier.env,
      env: granted.env ?? [],
      hosts: [...new Set([...verifierHosts, ...(granted.allowHosts ?? [])])],
      timeoutSeconds: bounded(verifier.timeout_sec),
    },
    ...(settings.withSolutions && {
      solution: { files: filesWith(task, "solution", "solve.sh"), variables: solution.env },
    }),
  };
}

function userOf({ user }: { user?: string }) {
  return user ? { user } : {};
}

/** A prebuilt image wins over a Dockerfile. Where nothing describes a build, `environment/` goes into the container. */
function imageOf(task: HarborTask): Pick<ContainerContent, "image" | "files"> {
  const { docker_image: name, build_timeout_sec } = task.config.environment;
  const hidden = ["tests", "solution"]
    .filter((part) => has(task, part))
    .map((part) => entryOf(partOf(task, part)).real);
  const listed = () => contextFiles(task.directory, partOf(task, "environment"), new Set(hidden));
  if (!name) return { image: { context: listed(), buildSeconds: bounded(build_timeout_sec) } };
  const isCopied = has(task, "environment") && !["Dockerfile", COMPOSE_FILE].some((f) => has(task, "environment", f));
  const files = isCopied ? listed() : [];
  return { image: { name }, ...(files.length > 0 && { files }) };
}

function filesWith(task: HarborTask, part: string, script: string) {
  const folder = partOf(task, part);
  const files = scriptFiles(task.directory, folder);
  if (files.some(({ path }) => path === script)) return files;
  throw refusal(folder, `gives no ${script}; see that it is a file, and that no .harborignore names it`);
}

/** Each lands under its own path unless it names another. Of two that would overlap, the first is kept. */
function artifactsOf({ artifacts }: TaskConfig): TaskContainer["artifacts"] {
  const isDeclared = artifacts.some(({ source }) => source.replace(/(?<!\/)\/+$/, "") === ARTIFACTS_FOLDER);
  const usual = { source: ARTIFACTS_FOLDER, destination: undefined, exclude: [] };
  const kept: TaskContainer["artifacts"] = [];
  for (const { source, destination: named, exclude } of isDeclared ? artifacts : [usual, ...artifacts]) {
    const destination = posix.join("/", named || source).replace(/^\/|\/$/g, "") || "root";
    const overlaps = ({ destination: other }: (typeof kept)[number]) =>
      `${other}/`.startsWith(`${destination}/`) || `${destination}/`.startsWith(`${other}/`);
    if (!kept.some(overlaps)) kept.push({ source, destination, exclude });
  }
  return kept;
}
