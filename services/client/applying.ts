import { relative, resolve } from "node:path";
import { Mode } from "../../events/refine/terms.ts";
import { getFiles } from "../base/blobs/folder.ts";
import { refusal } from "../base/refusal.ts";
import { taskNamed } from "../base/task-named.ts";
import { detectLayout, LAYOUT_NAMES, type LayoutName } from "../harness/layouts/layouts.ts";
import { planChanges } from "../harness/layouts/plan-changes.ts";
import { type Change, writeChanges } from "../harness/layouts/write-changes.ts";
import { originOf } from "../harness/origin.ts";
import { parseRunOptions } from "../launch/settings/run-options.ts";
import { readSettingsFile } from "../launch/settings/settings-file.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { refined } from "../projections/refine/record.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";
import { type TaskSpecific, taskSpecifics } from "./task-specifics.ts";

export interface ApplyOptions {
  to: string;
  /** By default, the one that `to` already has. */
  layout?: string;
  /** Needed only when both modes adopted a harness. */
  mode?: string;
  /** Nothing is written unless this agrees. It is not asked when there is nothing to change. */
  confirm(application: Application): boolean | Promise<boolean>;
}

export interface Application {
  task: string;
  mode: Mode;
  directory: string;
  layout: LayoutName;
  changed: string[];
  /** Files that hold something that the run never read. It stays. */
  kept: string[];
  diff: string;
  /** What it would write that came from one task. */
  taskSpecific?: TaskSpecific[];
  written: boolean;
}

function layoutNamed(typed: string): LayoutName {
  const name = LAYOUT_NAMES.find((name) => name === typed.trim().toLowerCase());
  if (!name) throw refusal("--layout", `there is no such layout; use one of ${LAYOUT_NAMES.join(", ")}`);
  return name;
}

export function destinationOf({ cwd }: Session, { to, layout }: Pick<ApplyOptions, "to" | "layout">) {
  if (!to) throw refusal("apply", "needs the folder to write to; pass --to DIR");
  return { directory: resolve(cwd, to), named: layout === undefined ? undefined : layoutNamed(layout) };
}

/** No agent looks for a portable harness, so at the top of a project that keeps its own elsewhere it would do nothing. */
export async function layoutFor(
  { location: { projectDirectory, configFile }, cwd, warnOnce }: Session,
  directory: string,
  base: Parameters<typeof originOf>[0],
): Promise<LayoutName> {
  const layout = await detectLayout(directory, originOf(base)?.layout);
  if (layout !== "portable" || directory !== projectDirectory) return layout;
  const own = resolve(projectDirectory, (await readSettingsFile(configFile)).values.harness ?? ".");
  if (own !== directory) {
    const fix = `pass --to ${relative(cwd, own) || "."}, or name an agent's --layout`;
    warnOnce(`No agent reads these files here, since this project keeps its harness in another folder; ${fix}`);
  }
  return layout;
}

export async function writeIfAgreed<Planned extends Pick<Application, "directory" | "written">>(
  planned: Planned,
  changes: Change[],
  options: { confirm(planned: Planned): boolean | Promise<boolean> },
): Promise<Planned> {
  if (changes.length === 0 || !(await options.confirm(planned))) return planned;
  await writeChanges(planned.directory, changes);
  return { ...planned, written: true };
}

export async function apply(session: Session, typed: string, options: ApplyOptions): Promise<Application> {
  const { directory, named } = destinationOf(session, options);
  const modes = parseRunOptions({ mode: options.mode }).mode ?? Mode.options;
  const run = await openRun(session);
  if (learnLaunchOf(run.record))
    throw refusal(
      "apply",
      `run "${run.record.name}" was made by learn, and has one harness for all tasks; name no task`,
    );
  const { record, scope, blobs } = refined(run);
  const task = taskNamed(
    "apply",
    typed,
    scope.tasks.map(({ id }) => id),
  );
  const pass = record.tasks.get(task)?.pass;
  const [adoption, other] = modes.flatMap((mode) => {
    const chosen = pass?.modes[mode]?.selection?.chosen;
    return chosen ? [{ mode, harness: chosen.harness, output: chosen.output }] : [];
  });
  if (!pass || !adoption) {
    throw refusal(task, `has adopted no harness in ${modes.join(" or ")} mode; "harness2 status" shows how far it is`);
  }
  if (other) throw refusal(task, "adopted a harness in each mode; pass --mode parallel or --mode sequential");
  const [base, adopted] = await Promise.all([getFiles(blobs, pass.inputs.harness), getFiles(blobs, adoption.harness)]);
  const layout = named ?? (await layoutFor(session, directory, base));
  const { changes, kept, diff } = await planChanges(directory, layout, base, adopted);
  const changed = changes.map(({ path }) => path);
  const application = {
    task,
    mode: adoption.mode,
    directory,
    layout,
    changed,
    kept,
    diff,
    taskSpecific: await taskSpecifics(blobs, { task: pass.inputs.task, outputs: [adoption.output] }, base, changes),
    written: false,
  };
  return writeIfAgreed(application, changes, options);
}
