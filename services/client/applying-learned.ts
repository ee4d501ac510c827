import { getFiles } from "../base/blobs/folder.ts";
import { refusal } from "../base/refusal.ts";
import { testedTriggers } from "../harness/layouts/lasting.ts";
import { planChanges } from "../harness/layouts/plan-changes.ts";
import type { LearnResult } from "../outputs/learn/learn-result.ts";
import { whyUnchanged } from "../outputs/learn/wording.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import { type Application, type ApplyOptions, destinationOf, layoutFor, writeIfAgreed } from "./applying.ts";
import { learningIn } from "./learn-reading.ts";
import { openRun } from "./reading.ts";
import type { Session } from "./session.ts";

export interface ApplyLearnedOptions extends Pick<ApplyOptions, "to" | "layout"> {
  /** Writes a harness although its verdict is not `better`. */
  unproven?: boolean;
  /** Nothing is written unless this agrees. It is not asked when there is nothing to change. */
  confirm(application: LearnedApplication): boolean | Promise<boolean>;
}

export interface LearnedApplication
  extends Pick<Application, "directory" | "layout" | "changed" | "kept" | "diff" | "written">,
    Pick<LearnResult, "run" | "verdict"> {}

function harnessToApply(result: LearnResult, unproven: boolean) {
  const { run, status, verdict, harnesses } = result;
  const refuse = (problem: string) => refusal(`run "${run}"`, problem);
  if (status !== "done" || harnesses.learned === null)
    throw refuse(`is ${status}, so it has no learned harness yet; "harness2 status" shows how far it is`);
  if (verdict === "unchanged") throw refuse(`has no new harness to apply: ${whyUnchanged(result).claim}`);
  if (verdict === "better" || unproven) return harnesses.learned;
  const found = verdict === null ? "its test gave no verdict" : `its verdict is ${verdict}`;
  throw refuse(`has not shown its harness to be better: ${found}; to write it all the same, add --unproven`);
}

export async function applyLearned(session: Session, options: ApplyLearnedOptions): Promise<LearnedApplication> {
  const { directory, named } = destinationOf(session, options);
  const opened = await openRun(session);
  const { record, blobs } = opened;
  if (!learnLaunchOf(record))
    throw refusal("apply", `run "${record.name}" was not made by learn; name a task, or a run of learn with --run`);
  const result = await learningIn(opened);
  const learned = await getFiles(blobs, harnessToApply(result, options.unproven ?? false));
  const own = await getFiles(blobs, result.harnesses.own);
  const layout = named ?? (await layoutFor(session, directory, own));
  const { changes, kept, diff } = await planChanges(directory, layout, own, learned, testedTriggers(learned, layout));
  const { run, verdict } = result;
  const changed = changes.map(({ path }) => path);
  return writeIfAgreed({ run, verdict, directory, layout, changed, kept, diff, written: false }, changes, options);
}
