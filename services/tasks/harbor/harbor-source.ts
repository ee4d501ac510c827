import { existsSync } from "node:fs";
import { basename } from "node:path";
import { z } from "zod";
import { grouped } from "../../base/lists.ts";
import { refusal } from "../../base/refusal.ts";
import { orProblem, UserError } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import { defaultHarness } from "../../harness/base-harness.ts";
import { catalogue } from "../catalogue.ts";
import { entryOf } from "../entries.ts";
import { DEFAULT_DOMAIN, refuseClashes } from "../find-tasks.ts";
import type { FoundFolder } from "../folder-walk.ts";
import type { ContainerContent, TaskRef, TaskSource } from "../task-source.ts";
import { containerOf } from "./container.ts";
import { CONFIG_FILE, findHarborFolders } from "./find.ts";
import { type ContainerSettings, type HarborTask, has, partOf } from "./harbor-task.ts";
import { harborNotices } from "./notices.ts";
import { parseTaskConfig, readToml, type TaskConfig } from "./task-config.ts";
import { readInstruction } from "./task-files.ts";
import { forWorkBuddy, obstacles } from "./unsupported.ts";

const HIDDEN = ["tests", "solution", "environment"];
const MAX_DOMAIN_CHARS = 60;

const GUIDANCE = `Each task is done in a container of its own, which already holds whatever the request refers to. What \
counts is the state in which the agent leaves that container, at the paths that the request names, and not its reply.`;

/** A task whose task.toml cannot be read keeps its place, so that mending it moves no other task in an order or a split. */
type Listed = FoundFolder & TaskRef & { config: TaskConfig | UserError };

/** Where a benchmark in Harbor's format goes its own way. */
export interface Dialect {
  /** Where the tasks lie. */
  folder(): string;
  /** The key of `metadata` that names a task's domain. */
  domainKey: string;
  adapt(task: HarborTask): TaskConfig;
  /** Beyond those of any Harbor task. */
  obstacles(task: HarborTask): string[];
  container(task: HarborTask): ContainerContent;
}

function plain(root: string, settings: ContainerSettings): Dialect {
  return {
    folder: () => root,
    domainKey: "category",
    adapt: ({ config }) => config,
    obstacles: forWorkBuddy,
    container: (task) => containerOf(task, settings),
  };
}

/** A folder of tasks in Harbor's format, or one such task. */
export function harborSource(root: string, settings: ContainerSettings, dialect = plain(root, settings)): TaskSource {
  const { found, find, list, grading } = catalogue(root, () => scan(dialect));
  const causes = new Map<string, string | undefined>();
  function causeOf(id: string): string | undefined {
    if (!causes.has(id)) causes.set(id, whyNot(find(id), settings, dialect, found().grading));
    return causes.get(id);
  }
  function runnable(id: string): HarborTask & TaskRef {
    const { config, ...task } = find(id);
    const cause = causeOf(id);
    if (cause !== undefined || config instanceof UserError) throw refusal(task.directory, `cannot run (${cause})`);
    return { ...task, config };
  }
  const { reward } = settings.verifier ?? {};
  return {
    name: basename(root),
    // An honest rollout may write any path that a task's own folder has, such as tests/test.sh.
    rules: { deliverable: "state", answerKeyPaths: [], requiredPhrases: [], guidance: GUIDANCE },
    defaultHarness: async () => defaultHarness(),
    list,
    grading,
    unsupported: ({ id }) => causeOf(id),
    notices: async (stream = []) =>
      harborNotices(
        stream.map(({ id }) => runnable(id)),
        settings,
      ),
    rubric: async () => ({ description: "", criteria: [], otherLines: [], verified: reward ? { reward } : {} }),
    async read({ id }) {
      const task = runnable(id);
      const request = readInstruction(partOf(task, "instruction.md"), found().grading);
      return { request, input: [], container: dialect.container(task) };
    },
  };
}

function whyNot(
  { config, ...folder }: Listed,
  settings: ContainerSettings,
  dialect: Dialect,
  grading: Set<string>,
): string | undefined {
  const causes = orProblem(() => {
    if (config instanceof UserError) throw config;
    const found = [...dialect.obstacles({ ...folder, config }), ...obstacles({ ...folder, config }, settings)];
    if (found.length === 0) readInstruction(partOf(folder, "instruction.md"), grading);
    return found;
  });
  if (causes instanceof UserError) return causes.message.replace(`${folder.directory}/`, "");
  return causes.join("; ") || undefined;
}

/** A category is free text, and a domain names a folder. */
function domainOf(metadata: unknown, key: string): string {
  const category = z.record(z.string(), z.unknown()).safeParse(metadata).data?.[key];
  const name = typeof category === "string" ? oneLine(category.normalize(), MAX_DOMAIN_CHARS) : "";
  return /^\.*$/.test(name) ? DEFAULT_DOMAIN : name.replace(/[/\\,]/g, "-");
}

function scan(dialect: Dialect) {
  const root = dialect.folder();
  const read = findHarborFolders(root).map((folder) => {
    const file = partOf(folder, CONFIG_FILE);
    const toml = orProblem(() => readToml(file));
    if (toml instanceof UserError) return { ...folder, domain: DEFAULT_DOMAIN, config: toml };
    const config = orProblem(() => dialect.adapt({ ...folder, config: parseTaskConfig(toml, file) }));
    return { ...folder, domain: domainOf(toml.metadata, dialect.domainKey), config };
  });
  if (read.length === 0) {
    const problem = existsSync(root) ? "holds no Harbor tasks (<task>/task.toml)" : "there is no such folder of tasks";
    throw refusal(root, `${problem}; name another folder with --tasks`);
  }
  // Categories that differ only in letter case are one.
  const spellings = grouped([...new Set(read.map(({ domain }) => domain))], (domain) => domain.toLowerCase());
  const mixed = new Set(spellings.flatMap(([domain, alike]) => (alike.length > 1 ? domain : [])));
  const tasks = read.map((task): Listed => {
    const domain = mixed.has(task.domain.toLowerCase()) ? task.domain.toLowerCase() : task.domain;
    return { ...task, domain, id: `${domain}/${basename(task.directory).normalize()}` };
  });
  refuseClashes(tasks);
  const hidden = tasks.flatMap((task) => HIDDEN.filter((part) => has(task, part)).map((part) => partOf(task, part)));
  return { tasks, grading: new Set(hidden.map((path) => entryOf(path).real)) };
}
