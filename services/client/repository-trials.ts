// Tries a repository's setup and check before a run is paid for.

import { refusal } from "../base/refusal.ts";
import { UserError } from "../base/user-error.ts";
import { counted, figure } from "../base/wording.ts";
import type { PreparedLaunch } from "../launch/refine/prepare.ts";
import type { JudgeSettings } from "../launch/settings/judge-settings.ts";
import type { TaskRef } from "../tasks/task-source.ts";
import { lastWords } from "./finding.ts";
import { type PatchTrial, withPatchTrials } from "./patch-trials.ts";
import type { Session } from "./session.ts";

const MAX_TRIED_CHECKOUTS = 3;
/** A shell's exit codes for a program that is not there, or cannot be run. */
const NOT_STARTED = /exited with code 12[67]\./;

/** The first, the last and some between, since tasks that lie far apart are the likeliest to differ. */
function spread<Item>(items: Item[], count: number): Item[] {
  if (items.length <= count) return items;
  return Array.from(
    { length: count },
    (_, index) => items[Math.round((index * (items.length - 1)) / (count - 1))] as Item,
  );
}

/** Says how the trials went, or throws the first problem. `checked` are the tasks whose patches a check grades. */
export async function tryRepository(
  session: Session,
  { source, stream }: PreparedLaunch,
  { repo, judge }: JudgeSettings,
  checked: TaskRef[],
): Promise<string> {
  if (!repo) throw new Error("the tasks work in a repository that the settings do not name");
  const trials: (PatchTrial & { id: string })[] = [];
  for (const task of spread(checked.length > 0 ? checked : stream, MAX_TRIED_CHECKOUTS)) {
    const { commit = "" } = (await source.read(task)).checkout ?? {};
    // With no check there is still the setup to try.
    const check = checked.length > 0 ? (await source.rubric?.(task))?.command : ":";
    trials.push({ ...source.revisions?.(task), id: task.id, commit, check });
  }
  const commits = [...new Set(trials.map(({ commit }) => commit))];
  const passing = await withPatchTrials(session, { ...judge, repo, commits }, async (tryPatch) => {
    const passed: string[] = [];
    for (const trial of trials) {
      const result = await tryPatch(trial);
      if (result.kind === "ungraded") throw new UserError(`${trial.id}: ${result.message}`);
      if (result.kind === "passed") passed.push(trial.id);
      if (result.kind === "timed-out")
        throw refusal(
          trial.id,
          `its check did not end within ${repo.checkSeconds} s, which scores 0; raise repo.checkSeconds`,
        );
      if (!NOT_STARTED.test(result.printed)) continue;
      const said = lastWords(result.printed);
      throw refusal(
        trial.id,
        `its check could not start a program ("${said}"); install it in repo.setup, or name its folder in repo.mounts`,
      );
    }
    return passed;
  });
  const tried = `${counted(trials.length, "task")} of ${figure(stream.length)} checked out${repo.setup ? " and set up" : ""}`;
  if (checked.length === 0) return tried;
  const [first] = passing;
  return `${tried}; ${first ? `${passing.length} would score 1 with no fix, as ${first} does` : "with no fix each scores 0"}`;
}
