// Holds what the Harbor source gives for a task to what Harbor's own models make of the same folder.
import { execFileSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import { ANY_HOST, TaskContainer } from "../../../events/container.ts";
import { UserError } from "../../../services/base/user-error.ts";
import { harborSource } from "../../../services/tasks/harbor/harbor-source.ts";

const SCRIPT = "tests/tasks/harbor/as-harbor-reads.py";
const WEEK_SECONDS = 7 * 24 * 3600;
/** Causes for which a task is left out though Harbor's models take it, each with whether it is true of that task. */
const CAUSES: [RegExp, (harbor) => unknown][] = [
  [/steps/, ({ steps }) => steps?.length],
  [/a GPU/, ({ environment }) => environment.gpus > 0],
  [/a TPU/, ({ environment }) => environment.tpu],
  [/Windows/, ({ environment }) => environment.os === "windows"],
  [/MCP servers/, ({ environment }) => environment.mcp_servers.length],
  [/separate verifier/, ({ separate }) => separate],
  [/artifact of another/, ({ artifacts }) => artifacts.some(({ service }) => service && service !== "main")],
  [/collect command/, ({ verifier }) => verifier.collect.some(({ service }) => service !== "main")],
  [/range of/, (own) => /\//.test(`${own.agent_policy.allowed_hosts} ${own.verifier_policy.allowed_hosts}`)],
  [/instruction.md: is empty/, ({ instruction, steps }) => !steps?.length && instruction.trim() === ""],
];
/** These are found outside Harbor's models, or only when a trial runs. */
const BEYOND_MODELS = /Compose se|trajectory\.json|must be above 0|must begin with \/|it asks for your/;

const seconds = (value) => (value === "inf" ? WEEK_SECONDS : value && Math.min(Math.max(value, 0), WEEK_SECONDS));
const userOf = ({ user }) => (user === undefined || user === "" ? undefined : String(user));
const pathsOf = (files) => files?.map(({ path }) => path).sort();

function hostsOf({ network_mode, allowed_hosts }) {
  return network_mode === "public" ? [ANY_HOST] : allowed_hosts.map((host) => (/:/.test(host) ? `[${host}]` : host));
}

/** Each field, as ours and as Harbor's. */
function fields({ request, container }, harbor) {
  const { environment, agent, verifier } = harbor;
  const check = environment.healthcheck;
  const overlap = (a, b) => `${a}/`.startsWith(`${b}/`) || `${b}/`.startsWith(`${a}/`);
  return {
    instruction: [request.trimEnd(), harbor.instruction.trimEnd()],
    image: [container.image.name, harbor.prebuilt ? environment.docker_image : undefined],
    build: [container.image.buildSeconds, harbor.prebuilt ? undefined : seconds(environment.build_timeout_sec)],
    uploads: [container.files !== undefined, harbor.uploads],
    caps: [container.caps, { cpus: environment.cpus, memoryMb: environment.memory_mb }],
    workdir: [container.workdir, environment.workdir || undefined],
    skills: [container.skills, environment.skills_dir || undefined],
    variables: [container.variables, environment.env],
    user: [container.user, userOf(agent)],
    timeout: [container.timeoutSeconds, seconds(agent.timeout_sec)],
    hosts: [container.hosts, hostsOf(harbor.agent_policy)],
    healthcheck: [
      container.healthcheck,
      check && {
        command: check.command,
        intervalSeconds: seconds(check.interval_sec),
        timeoutSeconds: seconds(check.timeout_sec),
        startSeconds: seconds(check.start_period_sec),
        startIntervalSeconds: seconds(check.start_interval_sec),
        retries: Math.max(check.retries, 0),
      },
    ],
    collect: [
      container.collect,
      verifier.collect.map((hook) => ({
        command: hook.command,
        timeoutSeconds: seconds(hook.timeout_sec),
        user: userOf(hook),
      })),
    ],
    artifacts: [
      container.artifacts,
      harbor.artifacts
        .filter((own, index, all) => !all.slice(0, index).some((other) => overlap(own.destination, other.destination)))
        .map(({ source, destination, exclude }) => ({ source, destination, exclude })),
    ],
    "verifier user": [container.verifier.user, userOf(verifier)],
    "verifier variables": [container.verifier.variables, verifier.env],
    "verifier timeout": [container.verifier.timeoutSeconds, seconds(verifier.timeout_sec)],
    "verifier hosts": [container.verifier.hosts, [...new Set(hostsOf(harbor.verifier_policy))]],
    "verifier files": [pathsOf(container.verifier.files), harbor.test_files.toSorted()],
    ...(container.solution && {
      "solution files": [pathsOf(container.solution.files), harbor.solution_files.toSorted()],
      "solution variables": [container.solution.variables, harbor.solution.env],
    }),
  };
}

async function ours(folder: string, withSolutions: boolean) {
  const source = harborSource(folder, { network: "public", withSolutions });
  try {
    const [task] = await source.list();
    const cause = source.unsupported(task);
    return cause === undefined ? { content: await source.read(task) } : { cause };
  } catch (error) {
    if (error instanceof UserError) return { cause: error.message };
    throw error;
  }
}

function differencesOf({ content, cause = "" }, harbor): string[] {
  if (harbor.invalid) return content ? [`Harbor refuses it (${harbor.invalid.replace(/\s+/g, " ")})`] : [];
  const misjudged = CAUSES.filter(([words, holds]) => words.test(cause) !== Boolean(holds(harbor)));
  if (misjudged.length > 0) return misjudged.map(([words]) => `${words} is misjudged in "${cause}"`);
  if (!content) {
    const isFounded = BEYOND_MODELS.test(cause) || CAUSES.some(([words]) => words.test(cause));
    return isFounded ? [] : [`Harbor takes it, and it is left out (${cause})`];
  }
  const { image, files, verifier, solution, ...plain } = content.container;
  const storable = TaskContainer.omit({ image: true, verifier: true }).safeParse(plain);
  const asJson = (value) => JSON.parse(JSON.stringify(value ?? null));
  return Object.entries(fields(content, harbor))
    .filter(([, [own, theirs]]) => !isDeepStrictEqual(asJson(own), asJson(theirs)))
    .map(([name, [own, theirs]]) => `${name} is ${JSON.stringify(own)}, and in Harbor ${JSON.stringify(theirs)}`)
    .concat(storable.error?.message ?? []);
}

export async function compareWithHarbor(python: string, folders: string[]) {
  const printed = execFileSync(python, [SCRIPT], { input: JSON.stringify(folders), maxBuffer: 2 ** 30 });
  const results = [];
  for (const [index, harbor] of JSON.parse(String(printed)).entries()) {
    const own = await ours(folders[index], harbor.solution_files?.includes("solve.sh"));
    const differences = differencesOf(own, harbor);
    results.push({ folder: folders[index], cause: own.cause, isValid: !harbor.invalid, differences });
  }
  return results;
}
