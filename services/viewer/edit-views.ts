// What a learning changed, and for each edit the practice behind it.
import { keyOfPart } from "../../events/learn/parts.ts";
import { getFiles } from "../base/blobs/folder.ts";
import { oneLine } from "../base/wording.ts";
import { ownDiff } from "../harness/layouts/own-diff.ts";
import { whyUnchanged } from "../outputs/learn/wording.ts";
import { type RefinePass, selectionsOf } from "../projections/refine/record.ts";
import { recordAfter } from "../projections/timeline.ts";
import { changesIn } from "./change-views.ts";
import { launchesOfParts, learningAt } from "./learnings.ts";
import type { WatchedRun } from "./watched-run.ts";

const MAX_EDITS = 50;
const MAX_EDIT_CHARS = 1_000;
const MAX_SUPPORT = 30;

/** The rollout that a practised task began with, and the one that it delivered. */
function rolloutsOf(pass: RefinePass) {
  const [{ mode, chosen } = { mode: undefined, chosen: undefined }] = selectionsOf(pass);
  const rollouts = [...pass.calls].filter(([, { outcome }]) => outcome?.kind === "rollout");
  const alike = rollouts.filter(([, { outcome }]) => outcome?.kind === "rollout" && outcome.output === chosen?.output);
  const [adopted] =
    alike.find(([id]) => [chosen?.label, `${mode}/${chosen?.label}/rollout`].includes(id)) ?? alike[0] ?? [];
  const [base] = rollouts.find(([, call]) => call.mode === "base") ?? [];
  return { pass: pass.generation, base, adopted };
}

export async function edits(run: WatchedRun, at: number, page: number) {
  const { result, pass, pins } = await learningAt(run, at);
  const { own, learned } = result.harnesses;
  if (learned === null || learned === own) return { learned: null, why: learned && whyUnchanged(result).claim };
  const launches = launchesOfParts(run, at);

  /** A practice that `--from` took is in another run. */
  function supportOf(task: string, round: number) {
    const practice = pass?.parts.find(({ part }) => part.step === "practise" && part.round === round);
    const launch = practice && launches.get(keyOfPart(practice.part))?.at(-1);
    const practised = launch && recordAfter(run.timeline, launch.launch).tasks.get(task)?.pass;
    return { task, from: launch ? null : pins.from, rollouts: practised && rolloutsOf(practised as RefinePass) };
  }
  const changes = changesIn(ownDiff(await getFiles(run.blobs, own), await getFiles(run.blobs, learned)), page);
  const listed = result.edits.slice(0, MAX_EDITS).map(({ round, label, text, tasks }) => ({
    round,
    label,
    text: oneLine(text, MAX_EDIT_CHARS),
    /** The changed file that it names. One path may hold another, so the longest counts. */
    path: changes.items
      .map(({ path }) => path)
      .filter((path) => text.includes(path) || text.includes(path.replace(/\/SKILL\.md$/, "")))
      .sort((a, b) => b.length - a.length)[0],
    support: tasks.slice(0, MAX_SUPPORT).map((task) => supportOf(task, round)),
    moreTasks: Math.max(tasks.length - MAX_SUPPORT, 0),
  }));
  return { learned: { changes, edits: listed, moreEdits: result.edits.length - listed.length }, why: null };
}
