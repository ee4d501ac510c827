import type { Digest } from "../../events/digest.ts";
import type { Outcome } from "../../events/outcome.ts";
import { Library, LibraryEntry } from "../../events/refine/library.ts";
import type { Mode, PinnedTask } from "../../events/refine/terms.ts";
import { type CheckedBlobs, DamagedBlobError, getValue } from "../base/blobs/blobs.ts";
import { getManifest } from "../base/blobs/folder.ts";
import { mapAtMost } from "../base/concurrency.ts";
import { describeLibraryChanges, libraryDigest } from "../projections/refine/library.ts";
import { DAMAGED } from "../projections/resume.ts";
import { inputsFor, type Scope } from "../projections/scope.ts";
import { mayKeepStale, stalenessOf } from "../projections/staleness.ts";
import { type PassRecord, selectionsOf, type TaskRecord } from "../projections/task-record.ts";
import type { Admission } from "./commands.ts";
import type { LeakScreen } from "./leaks.ts";

const CHECKS_AT_ONCE = 8;
const MAX_REASONS = 12;
const LEAKING = "a rollout shows the task's new grading text";

async function allIntact(checks: Promise<boolean>[]): Promise<boolean> {
  return (await Promise.all(checks)).every(Boolean);
}

async function folderIsIntact(blobs: CheckedBlobs, folder: Digest): Promise<boolean> {
  if (!(await blobs.check(folder))) return false;
  const checks = await mapAtMost(CHECKS_AT_ONCE, await getManifest(blobs, folder), (file) => blobs.check(file.digest));
  return checks.every(Boolean);
}

async function entryIsIntact(blobs: CheckedBlobs, entry: Digest): Promise<boolean> {
  return (await blobs.check(entry)) && folderIsIntact(blobs, (await getValue(blobs, LibraryEntry, entry)).harness);
}

async function outcomeIsIntact(blobs: CheckedBlobs, outcome: Outcome | undefined): Promise<boolean> {
  switch (outcome?.kind) {
    case "rollout":
      return allIntact([
        folderIsIntact(blobs, outcome.output),
        ...(outcome.trajectory ? [blobs.check(outcome.trajectory)] : []),
      ]);
    case "edit":
      return allIntact([folderIsIntact(blobs, outcome.harness), blobs.check(outcome.notes)]);
    case "lesson":
      return entryIsIntact(blobs, outcome.entry);
    default:
      return true;
  }
}

/** Of a finished pass only what it delivered is read again. An unfinished one may yet read any of its results. */
function passIsIntact(blobs: CheckedBlobs, pass: PassRecord): Promise<boolean> {
  if (pass.status === null)
    return allIntact([...pass.calls.values()].map(({ outcome }) => outcomeIsIntact(blobs, outcome)));
  const folders = selectionsOf(pass).flatMap(({ chosen }) => (chosen ? [chosen.output, chosen.harness] : []));
  const entries = Object.values(pass.modes).flatMap(({ ending }) => ending?.lesson ?? []);
  return allIntact([
    ...folders.map((folder) => folderIsIntact(blobs, folder)),
    ...entries.map((entry) => entryIsIntact(blobs, entry)),
  ]);
}

async function damagedKeys(blobs: CheckedBlobs, task: TaskRecord | undefined): Promise<Digest[]> {
  const results = [...(task?.results.values() ?? [])].filter(({ damaged }) => !damaged);
  const intact = await mapAtMost(CHECKS_AT_ONCE, results, ({ outcome }) => outcomeIsIntact(blobs, outcome));
  return results.filter((_, index) => !intact[index]).map(({ key }) => key);
}

/** Rollouts that were screened against other grading text than the task has now. */
async function leakingKeys(leaks: LeakScreen, pinned: PinnedTask, task: TaskRecord): Promise<Digest[]> {
  const keys: Digest[] = [];
  for (const { key, outcome, damaged } of task.results.values()) {
    // What cannot be read is for the check of blobs to find.
    if (!damaged && (await leaks(pinned, outcome).catch(unlessDamaged))) keys.push(key);
  }
  return keys;
}

function unlessDamaged(error: unknown): false {
  if (error instanceof DamagedBlobError) return false;
  throw error;
}

export type LibraryOf = (mode: Mode) => Library;

export async function libraryChanges(
  blobs: CheckedBlobs,
  scope: Scope,
  pass: PassRecord,
  libraryOf: LibraryOf,
): Promise<string[]> {
  const changes = new Set<string>();
  for (const mode of scope.pins.modes) {
    const read = pass.modes[mode]?.library;
    const now = libraryOf(mode);
    if (read === undefined || read === libraryDigest(now)) continue;
    const before = read !== null && (await blobs.check(read)) ? await getValue(blobs, Library, read) : [];
    for (const change of describeLibraryChanges(before, now)) changes.add(change);
  }
  return [...changes].slice(0, MAX_REASONS);
}

/** Whether a launch keeps a task's last pass or opens a new one. `run` and `plan` both ask here. */
export async function admissionOf(
  blobs: CheckedBlobs,
  scope: Scope,
  pinned: PinnedTask,
  task: TaskRecord | undefined,
  libraryOf: LibraryOf,
  leaks: LeakScreen,
): Promise<Admission> {
  const { launch, pins } = scope;
  const pass = task?.pass;
  const inputs = inputsFor(scope, pinned);
  const { reasons, overridden } = stalenessOf(pass, inputs, pins);
  const leaking = pass && pass.inputs.task.rubric !== pinned.rubric ? await leakingKeys(leaks, pinned, task) : [];
  if (leaking.length > 0) reasons.push(LEAKING);
  if (pass && reasons.length === 0) {
    (mayKeepStale(pass, pins) ? overridden : reasons).push(...(await libraryChanges(blobs, scope, pass, libraryOf)));
    if (reasons.length === 0 && (await passIsIntact(blobs, pass))) {
      return { type: "pass.kept", generation: pass.generation, launch, stale: overridden };
    }
  }
  const damaged = await damagedKeys(blobs, task);
  if (damaged.length > 0 || reasons.length === 0) reasons.push(DAMAGED);
  return {
    type: "pass.opened",
    generation: (pass?.generation ?? 0) + 1,
    launch,
    inputs,
    reasons,
    damaged: [...damaged, ...leaking],
  };
}
