import { existsSync } from "node:fs";
import { digestOfBytes } from "../../../events/digest.ts";
import type { BenchmarkData } from "../../../events/launch.ts";
import { Rubric } from "../../../events/rubric.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { keepPrivate } from "../../agents/sandbox/private-paths.ts";
import { type Blobs, getValue, putText, putValue } from "../../base/blobs/blobs.ts";
import { putFolder } from "../../base/blobs/folder.ts";
import { loadJudgePrompt } from "../../roles/prompts/load.ts";
import { readRubric } from "../../tasks/pin-rubric.ts";
import { sourceOf } from "../../tasks/sources.ts";
import type { TaskSource } from "../../tasks/task-source.ts";
import { listAgentFiles } from "../agent-files.ts";
import type { JudgeSettings } from "../settings/judge-settings.ts";
import type { Location } from "../settings/location.ts";
import { agentNeeded, type Examination, examinationOf, type Judge } from "./examination.ts";

export interface PreparedJudging extends Judge {
  examinations: Map<string, Examination>;
  benchmark: BenchmarkData | undefined;
  /** Reads a rubric again. */
  rubricOf(task: PinnedTask): Promise<Rubric | undefined>;
}

/** Stores the judge's own files and its prompt. */
export async function pinJudge(location: Location, settings: JudgeSettings, grading: Blobs): Promise<Judge> {
  const { command = [] } = settings.judge;
  const files = await listAgentFiles("agents.judge.command", command, location.projectDirectory, new Set());
  const agent = { ...settings.judge, files: files.length > 0 ? await putFolder(grading, files) : undefined };
  return { agent, prompt: await putText(grading, await loadJudgePrompt(settings.prompts)) };
}

/** Stores the judge and these tasks' rubrics as grading material. */
export async function prepareJudging(
  location: Location,
  settings: JudgeSettings,
  tasks: PinnedTask[],
  grading: Blobs,
  given?: TaskSource,
): Promise<PreparedJudging> {
  const source = given ?? (existsSync(settings.tasks) ? sourceOf(settings, location.environment) : undefined);
  const listed = new Set((await source?.list())?.map(({ id }) => id));
  keepPrivate([settings.tasks]);
  let benchmark: BenchmarkData | undefined;

  /** As the project has it now, if it still has that very task; otherwise as the run's last launch pinned it. */
  async function rubricOf(task: PinnedTask): Promise<Rubric | undefined> {
    const now = source && listed.has(task.id) && !source.unsupported?.(task) && (await source.read(task));
    const isSame = now && digestOfBytes(now.request) === task.request && now.checkout?.commit === task.checkout?.commit;
    if (!isSame) return task.rubric ? getValue(grading, Rubric, task.rubric) : undefined;
    benchmark ??= await source.benchmark?.();
    const rubric = await readRubric(grading, source, task);
    if (rubric) await putValue(grading, rubric);
    return rubric;
  }

  const judge = await pinJudge(location, settings, grading);
  const examinations = new Map<string, Examination>();
  for (const task of tasks) examinations.set(task.id, examinationOf(await rubricOf(task), judge));
  const agent = agentNeeded(examinations.values(), judge.agent);
  return { ...judge, agent, examinations, benchmark, rubricOf };
}
