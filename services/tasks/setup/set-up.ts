import { existsSync } from "node:fs";
import { readdir, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { withoutCredentials } from "../../base/network/proxies.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { messageOf, UserError } from "../../base/user-error.ts";
import { oneLine } from "../../base/wording.ts";
import type { BenchName } from "../benchmarks/defaults.ts";
import { RECORD_NAME, readDownloadRecord } from "../benchmarks/download-record.ts";
import { sourceOf } from "../sources.ts";
import { datasetName, SUBSETS, type Subset } from "../workbuddy/subsets.ts";
import { LAB_ORIGIN } from "./git-origin.ts";
import { JOBBENCH_ORIGIN } from "./hub-origin.ts";
import type { Fetch, Origin } from "./origin.ts";
import { staged } from "./staging.ts";
import { WORKBUDDY_LICENCE, workBuddyOrigin } from "./workbuddy-origin.ts";

const MAX_NOTICE_CHARS = 1000;
const ORIGINS = { lab: LAB_ORIGIN, jb: JOBBENCH_ORIGIN };

export interface SetupRequest extends Pick<Fetch, "environment" | "signal" | "notice"> {
  bench: BenchName;
  /** Of WorkBuddy. By default all. */
  subset?: Subset;
  directory: string;
  from?: string;
  revision?: string;
  dryRun?: boolean;
  skip?: boolean;
}

export interface TasksSetup {
  bench: BenchName;
  directory: string;
  from: string;
  /** A commit, if the tasks are there. */
  revision: string;
  tasks: number | null;
  status: "fetched" | "present" | "planned" | "skipped";
}

export async function setUp(request: SetupRequest): Promise<TasksSetup> {
  const { bench, directory } = request;
  if (bench !== "wb") return setUpFolder(request, ORIGINS[bench]);
  request.notice(WORKBUDDY_LICENCE);
  // Each subset has a folder and a record of its own, so that another can be added later.
  const setUpSubset = (subset: Subset) =>
    setUpFolder({ ...request, subset, directory: join(directory, datasetName(subset)) }, workBuddyOrigin(subset));
  const [first, ...rest] = request.subset ? [request.subset] : SUBSETS;
  let all = await setUpSubset(first);
  for (const subset of rest) all = joined(all, await setUpSubset(subset), directory);
  return all;
}

function joined(a: TasksSetup, b: TasksSetup, directory: string): TasksSetup {
  return {
    ...(b.status === "present" ? a : b),
    directory,
    revision: [...new Set([...a.revision.split(", "), b.revision])].join(", "),
    tasks: a.tasks === null || b.tasks === null ? null : a.tasks + b.tasks,
  };
}

async function setUpFolder(request: SetupRequest, origin: Origin): Promise<TasksSetup> {
  const { bench, directory, signal } = request;
  const notice = (line: string) => request.notice(oneLine(withoutCredentials(line), MAX_NOTICE_CHARS));
  const { from = origin.from, revision: asked = origin.revision } = request;
  const about = { bench, directory, from: withoutCredentials(from) };
  if (request.skip) return { ...about, revision: asked, tasks: null, status: "skipped" };
  const exists = existsSync(directory);
  if (exists && (await readdir(directory).catch(refuseFile(directory))).length > 0) return present(request);
  if (request.dryRun) return { ...about, revision: asked, tasks: null, status: "planned" };

  notice(`Fetching ${request.subset ? `${request.subset} from ` : ""}${about.from} at ${asked}`);
  // An empty folder may be a link to a larger disk.
  return staged(exists ? await realpath(directory) : directory, async (stage) => {
    const { into } = stage;
    try {
      const revision = await origin.fetch({ ...request, from, revision: asked, stage, notice });
      const tasks = await countTasks(request, into).catch(async (error: unknown) => {
        await stage.giveUp();
        const [problem] = messageOf(error).replaceAll(into, "the download").split(";");
        throw new UserError(problem);
      });
      const record = { bench, from: about.from, asked, revision };
      await writeFile(join(into, RECORD_NAME), `${JSON.stringify(record, null, 2)}\n`);
      await writeFile(join(into, ".gitignore"), "*\n");
      signal.throwIfAborted();
      return { ...about, revision, tasks, status: "fetched" };
    } catch (error) {
      signal.throwIfAborted();
      const next = stage.isWorthKeeping
        ? "what has come is kept, so run setup again to go on"
        : "mend that and try again";
      throw refusal(about.from, `could not be fetched (${withoutCredentials(messageOf(error))}); ${next}`);
    }
  });
}

async function present(wanted: SetupRequest): Promise<TasksSetup> {
  const { bench, directory } = wanted;
  const record = readDownloadRecord(directory);
  if (!record?.from) {
    throw refusal(directory, "holds files that setup did not fetch; use them as they are, or name an empty folder");
  }
  const { from, asked, revision } = record;
  const sameRevision = [undefined, asked, revision].includes(wanted.revision);
  if (record.bench !== bench || !sameRevision || withoutCredentials(wanted.from ?? from) !== from) {
    throw refusal(directory, `holds ${from} at ${revision}; remove it, or name another folder with --tasks`);
  }
  return { bench, directory, from, revision, tasks: await countTasks(wanted, directory), status: "present" };
}

async function countTasks({ bench, subset }: SetupRequest, tasks: string): Promise<number> {
  return (await sourceOf({ bench, subset, tasks, twoLevel: false, deliverable: "files" }).list()).length;
}
