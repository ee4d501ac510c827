import pLimit from "p-limit";
import type { AgentSettings } from "../../events/agent.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { PinnedTask } from "../../events/task.ts";
import { keepPrivate } from "../agents/sandbox/private-paths.ts";
import { type BlobWriter, putText, putValue } from "../base/blobs/blobs.ts";
import { putFolder } from "../base/blobs/folder.ts";
import { maskedWriter } from "../base/secrets/masked-blobs.ts";
import { Secrets } from "../base/secrets/secrets.ts";
import type { Switches } from "../roles/prompts/load.ts";
import { pinContainer } from "../tasks/pin-container.ts";
import { pinRubric } from "../tasks/pin-rubric.ts";
import { taskStream } from "../tasks/stream.ts";
import type { TaskRef, TaskSource } from "../tasks/task-source.ts";
import { listAgentFiles } from "./agent-files.ts";
import { checkPriced } from "./priced.ts";
import type { Location } from "./settings/location.ts";
import type { Settings } from "./settings/settings.ts";

const TASKS_AT_ONCE = 4;

export interface Writers {
  blobs: BlobWriter;
  grading: BlobWriter;
}

/** The tasks and agents of a launch, checked. Every method that works on a user's tasks starts from this. */
export interface Project<Name extends string = string> {
  source: TaskSource;
  stream: TaskRef[];
  agents: Record<Name, AgentSettings>;
  /** Stores the tasks, but for those in `stored`, and the agents' files. The digests depend on content alone. */
  pin(writers: Writers, tasks: TaskRef[], stored?: PinnedTask[]): Promise<PinnedProject>;
}

export interface PinnedProject {
  pins: Omit<LaunchPins, "method" | "prompts">;
  tasks: PinnedTask[];
  /** For what the method stores itself. It masks the agents' keys. */
  blobs: BlobWriter;
}

export async function openProject<Name extends string>(
  location: Location,
  settings: Settings,
  source: TaskSource,
  agents: Record<Name, AgentSettings>,
  notice?: (line: string) => void,
): Promise<Project<Name>> {
  if (settings.budgetUsd !== undefined) checkPriced(agents);
  const stream = await taskStream(source, settings, notice);
  for (const line of (await source.notices?.(stream)) ?? []) notice?.(line);
  // Read again when pinned, so that memory does not grow with the number of tasks.
  for (const task of stream) await source.read(task);
  await source.repository?.check(stream);
  const grading = (await source.grading?.()) ?? new Set<string>();
  const benchmark = await source.benchmark?.();
  keepPrivate([settings.tasks, ...grading, ...((await source.repository?.folders()) ?? [])]);
  const agentFiles = await mapValues(agents, ({ command = [] }, name) =>
    listAgentFiles(`agents.${name}.command`, command, location.projectDirectory, grading),
  );

  async function pin(writers: Writers, listed: TaskRef[], stored: PinnedTask[] = []): Promise<PinnedProject> {
    const keys = Object.values<AgentSettings>(agents).map(({ apiKeyEnv }) => apiKeyEnv);
    const secrets = new Secrets(location.environment, keys);
    const [blobs, grading] = [maskedWriter(writers.blobs, secrets), maskedWriter(writers.grading, secrets)];
    const tasks = await pinTasks({ blobs, grading }, source, listed, stored);
    const { retry, leaseSeconds, domainsAtOnce, budgetUsd, keepStale, keepRollouts } = settings;
    const pins = {
      retry,
      leaseSeconds,
      domainsAtOnce: domainsAtOnce ?? null,
      budgetUsd: budgetUsd ?? null,
      keepStale,
      ...(keepRollouts && { keepRollouts }),
      ...(benchmark && { benchmark }),
      tasks: await putValue(blobs, tasks),
      agents: await mapValues(agentFiles, async (files, name) =>
        files.length > 0 ? { ...agents[name], files: await putFolder(blobs, files) } : agents[name],
      ),
    };
    return { pins, tasks, blobs };
  }

  return { source, stream, agents, pin };
}

/** What the prompts say only of some kinds of task. */
export function taskSwitches({ agents }: Settings): Switches {
  return { container: agents.solver.verifies === true };
}

export function pinPrompts<Name extends string>(blobs: BlobWriter, templates: Record<Name, string>) {
  return mapValues(templates, (template) => putText(blobs, template));
}

function pinTasks(
  { blobs, grading }: Writers,
  source: TaskSource,
  stream: TaskRef[],
  stored: PinnedTask[],
): Promise<PinnedTask[]> {
  const storedById = new Map(stored.map((task) => [task.id, task]));
  const limit = pLimit(TASKS_AT_ONCE);
  const pinned = limit.map(stream, async (task) => {
    const known = storedById.get(task.id);
    if (known) return known;
    const { request, input, checkout, container } = await source.read(task);
    const content = {
      request: await putText(blobs, request),
      input: await putFolder(blobs, input),
      ...(checkout && { checkout }),
      ...(container && { container: await pinContainer(grading, container) }),
    };
    return { id: task.id, domain: task.domain, ...content, rubric: await pinRubric(grading, source, task) };
  });
  return pinned.finally(() => limit.clearQueue());
}

/** One after another, so that the first problem reported is always the same. */
async function mapValues<Key extends string, Value, Result>(
  record: Record<Key, Value>,
  map: (value: Value, key: Key) => Promise<Result>,
): Promise<Record<Key, Result>> {
  const results = {} as Record<Key, Result>;
  for (const key of Object.keys(record) as Key[]) results[key] = await map(record[key], key);
  return results;
}
