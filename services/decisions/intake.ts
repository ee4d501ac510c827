import type { Digest } from "../../events/digest.ts";
import { because } from "../../events/reasons.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { TaskEventOf } from "../../events/task-events.ts";
import { DamagedBlobError, type ReadableBlobs } from "../base/blobs/blobs.ts";
import { mapAtMost } from "../base/concurrency.ts";
import { type Citation, cite, FOLDER } from "../projections/citations.ts";
import { citationsOf } from "../projections/method.ts";
import type { RunRecord } from "../projections/run-record.ts";
import { inputsFor, type Scope } from "../projections/scope.ts";
import type { CallRecord, PassRecord, TaskRecord } from "../projections/task-record.ts";
import type { LeakScreen } from "./leaks.ts";
import { policyOf } from "./methods.ts";
import { NO_SUPPLIES, type Supplier } from "./policy.ts";
import { mayKeepStale, stalenessOf } from "./resume.ts";

const CHECKS_AT_ONCE = 8;

/** How a launch takes up a task: it keeps the last pass, or opens a new one. */
export type Intake = TaskEventOf<"pass.opened" | "pass.kept">;

export interface Readers {
  blobs: ReadableBlobs;
  leaks: LeakScreen;
}

async function areIntact(blobs: ReadableBlobs, citations: Citation[]): Promise<boolean> {
  const intact = await mapAtMost(CHECKS_AT_ONCE, citations, async ({ kind, digest, as }) => {
    if (!(await blobs.check(digest))) return false;
    return !kind.citedWithin || areIntact(blobs, kind.citedWithin(await blobs.get(digest), as));
  });
  return intact.every(Boolean);
}

function citedByCall({ method }: Scope, { id, outcome }: CallRecord): Citation[] {
  return outcome ? citationsOf(method).ofOutcome(outcome, id) : [];
}

/** Of a finished pass only what it delivered is read again. An unfinished one may yet read any of its results. */
function stillRead(scope: Scope, pass: PassRecord): Citation[] {
  if (pass.status === null) return [...pass.calls.values()].flatMap((call) => citedByCall(scope, call));
  const folders = [...(scope.method.projection.deliverables?.(pass) ?? [])];
  return [
    ...folders.flatMap(([path, folder]) => cite(FOLDER, folder, path)),
    ...(policyOf(scope).stillRead?.(pass) ?? []),
  ];
}

async function damagedKeys(blobs: ReadableBlobs, scope: Scope, task: TaskRecord | undefined): Promise<Digest[]> {
  const results = [...(task?.results.values() ?? [])].filter(({ damaged }) => !damaged);
  const intact = await mapAtMost(CHECKS_AT_ONCE, results, (call) => areIntact(blobs, citedByCall(scope, call)));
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

export function supplierFor(record: RunRecord, scope: Scope): Supplier {
  return policyOf(scope).supplier?.(record, scope) ?? NO_SUPPLIES;
}

/** A launch and its plan both ask here. */
export async function intakeOf(
  { blobs, leaks }: Readers,
  scope: Scope,
  supplier: Supplier,
  pinned: PinnedTask,
  task: TaskRecord | undefined,
): Promise<Intake> {
  const { launch } = scope;
  const pass = task?.pass;
  const inputs = inputsFor(scope, pinned);
  const { reasons, overridden } = stalenessOf(pass, inputs, scope, policyOf(scope));
  const leaking = pass && pass.inputs.task.rubric !== pinned.rubric ? await leakingKeys(leaks, pinned, task) : [];
  if (leaking.length > 0) reasons.push(because("leaking"));
  if (pass && reasons.length === 0) {
    (mayKeepStale(pass, scope) ? overridden : reasons).push(...(await supplier.changesSince(pass, blobs)));
    if (reasons.length === 0 && (await areIntact(blobs, stillRead(scope, pass)))) {
      return { type: "pass.kept", generation: pass.generation, launch, stale: overridden };
    }
  }
  const damaged = await damagedKeys(blobs, scope, task);
  if (damaged.length > 0 || reasons.length === 0) reasons.push(because("damaged"));
  const generation = (pass?.generation ?? 0) + 1;
  return { type: "pass.opened", generation, launch, inputs, reasons, damaged: [...damaged, ...leaking] };
}
