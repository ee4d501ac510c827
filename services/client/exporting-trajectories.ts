import { resolve } from "node:path";
import { z } from "zod";
import { text } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import { taskNamed } from "../base/task-named.ts";
import { parseFlags } from "../launch/settings/run-options.ts";
import { attemptsIn } from "../outputs/atif/attempts.ts";
import { checkIsUnused, type TrajectoryExport, writeAtif } from "../outputs/atif/write-atif.ts";
import { Log } from "../store/log.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

const TrajectoryFlags = z.object({ task: text }).partial();

export type TrajectoryOptions = z.input<typeof TrajectoryFlags>;

/** It reads only the main log, so nothing of the grades can be in a file. */
export async function exportTrajectories(
  session: Session,
  given: string,
  options: TrajectoryOptions,
): Promise<TrajectoryExport> {
  const { task: typed } = parseFlags(TrajectoryFlags, options);
  if (!given.trim()) throw refusal("export", "needs the folder to write to");
  const folder = resolve(session.cwd, given);
  await checkIsUnused(folder);
  const run = await openRun(session);
  const task = typed && taskNamed("--task", typed, [...run.record.tasks.keys()]);
  return writeAtif(run, await attemptsIn(new Log(run.store, run.record.name).read({ task })), folder);
}
