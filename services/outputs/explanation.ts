import type { Digest } from "../../events/digest.ts";
import { Library, LibraryEntry } from "../../events/refine/library.ts";
import { type Arm, CONTROL, type Role, TRIAGE } from "../../events/refine/terms.ts";
import { type BlobReader, getText, getValue } from "../base/blobs/blobs.ts";
import { getManifest } from "../base/blobs/folder.ts";
import { costIn } from "../base/money.ts";
import { type CallHistory, costOfCall, type PassHistory, problemOf } from "../projections/refine/history.ts";
import { plannedBases } from "../projections/refine/shape.ts";
import type { Cost } from "../projections/summary.ts";

export interface ExplainedCall extends Cost {
  id: string;
  role: Role;
  /** The event that requested or reused it. */
  seq: number;
  /** Of its last attempt, which is the one that counts. */
  worker: string | null;
  attempts: number;
  /** The earlier pass whose result served. */
  reusedFrom: number | null;
  reason: string;
  problem: string | null;
}

export interface ExplainedStage {
  label: string;
  /** The files in which its harness differs from the one that it started from. */
  changed: string[];
  notes: string | null;
  /** Why it fell back. */
  error: string | null;
  /** The stages that it was shown. */
  saw: string[];
  /** The base or stage whose rollout it shares. */
  shares?: string;
  calls: ExplainedCall[];
}

export interface ExplainedLesson {
  task: string;
  cue: string;
  lesson: string;
}

export interface ExplainedArm {
  arm: Arm;
  generation: number;
  launch: number;
  /** Why this pass was needed. */
  reasons: string[];
  /** Paths are relative to the run's results folder. */
  delivered: { path: string; sha256: Digest; size: number }[];
  selection: {
    seq: number;
    ok: boolean;
    label: string | null;
    why: string;
    /** The ids that the selector saw, with their labels. */
    ids: Record<string, string>;
    dropped: { label: string; cause: string }[];
    calls: ExplainedCall[];
  };
  /** The chosen composition first, then all that it was shown, latest first. Empty when a base was chosen. */
  stages: ExplainedStage[];
  /** In a thrifty pass with two or more delivered bases. */
  triage?: Pick<NonNullable<PassHistory["triage"]>, "decision" | "best" | "why" | "ids"> & { calls: ExplainedCall[] };
  bases: ExplainedCall[];
  lessonsShown: ExplainedLesson[];
  reflection: { lesson: ExplainedLesson | null; calls: ExplainedCall[] };
}

/** A pass of a method that selects nothing, as in an eval, is told of call by call. */
export interface ExplainedPass {
  generation: number;
  launch: number;
  /** Why it was opened. */
  reasons: string[];
  /** An outcome is null until its call has ended. */
  calls: (Pick<ExplainedCall, "id" | "role" | "seq" | "reusedFrom" | "reason"> & Cost & { outcome: string | null })[];
}

export interface Explanation {
  run: string;
  task: string;
  status: string;
  errors: string[];
  stale: string[];
  cost: Cost;
  arms: ExplainedArm[];
  pass?: ExplainedPass;
}

function explainCall(call: CallHistory): ExplainedCall {
  const { id, role, opened, attempts, reusedFrom, reason, outcome } = call;
  const worker = attempts.at(-1)?.worker ?? null;
  return {
    id,
    role,
    seq: opened.seq,
    worker,
    attempts: attempts.length,
    reusedFrom,
    reason,
    problem: problemOf(outcome),
    ...costIn(costOfCall(call)),
  };
}

function callsOf({ calls }: PassHistory, mode: Arm | "base", label?: string): ExplainedCall[] {
  return calls.filter((call) => call.mode === mode && call.label === (label ?? call.label)).map(explainCall);
}

async function changedFiles(blobs: BlobReader, before: Digest, after: Digest): Promise<string[]> {
  const digestsIn = async (folder: Digest) =>
    new Map((await getManifest(blobs, folder)).map(({ path, digest }) => [path, digest]));
  const [was, is] = await Promise.all([digestsIn(before), digestsIn(after)]);
  return [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path)).sort();
}

function explainStages(
  blobs: BlobReader,
  pass: PassHistory,
  arm: Arm,
  chosen: string | undefined,
): Promise<ExplainedStage[]> {
  const stageNamed = (label?: string) =>
    pass.stages.find(({ started }) => started.mode === arm && started.label === label);
  const labels = [chosen, ...(stageNamed(chosen)?.started.sees.toReversed() ?? [])];
  const ended = labels.flatMap((label) => {
    const { started, ended } = stageNamed(label) ?? {};
    return started && ended ? [{ ...ended, saw: started.sees }] : [];
  });
  return Promise.all(
    ended.map(async ({ label, start, harness, notes, error, saw, shares }) => {
      const changed = await changedFiles(blobs, start, harness);
      return {
        label,
        changed,
        notes: notes && (await getText(blobs, notes)),
        error,
        saw,
        ...(shares && { shares }),
        calls: callsOf(pass, arm, label),
      };
    }),
  );
}

function explainTriage(pass: PassHistory): Pick<ExplainedArm, "triage"> {
  if (!pass.triage) return {};
  const { decision, best, why, ids } = pass.triage;
  return { triage: { decision, best, why, ids, calls: callsOf(pass, "base", TRIAGE) } };
}

async function explainLesson(blobs: BlobReader, entry: Digest): Promise<ExplainedLesson> {
  const { task, cue, lesson } = await getValue(blobs, LibraryEntry, entry);
  return { task, cue, lesson };
}

/** From the delivered files back to the bases. Undefined while the pass has made no selection for the arm. */
export async function explainArm(blobs: BlobReader, pass: PassHistory, arm: Arm): Promise<ExplainedArm | undefined> {
  const made = pass.selections.find(({ started }) => started.mode === arm)?.ended;
  if (!made) return undefined;
  const { generation, launch, reasons, inputs } = pass;
  const { seq, ok, chosen, why, ids, dropped } = made;
  const { started, ended } = (arm !== CONTROL && pass.modes[arm]) || {};
  const files = chosen ? await getManifest(blobs, chosen.output) : [];
  const isRead = pass.stages.some((stage) => stage.started.mode === arm);
  const library = isRead && started?.library ? await getValue(blobs, Library, started.library) : [];
  return {
    arm,
    generation,
    launch,
    reasons,
    delivered: files.map(({ path, digest, size }) => ({
      path: `tasks/${inputs.task.id}/${arm}/output/${path}`,
      sha256: digest,
      size,
    })),
    selection: {
      seq,
      ok,
      label: chosen?.label ?? null,
      why,
      ids,
      dropped: dropped.map(({ label, cause }) => ({ label, cause })),
      calls: callsOf(pass, arm, "select"),
    },
    stages: await explainStages(blobs, pass, arm, chosen?.label),
    ...(arm !== CONTROL && explainTriage(pass)),
    bases: callsOf(pass, "base")
      .filter(({ role }) => role === "solver")
      .slice(0, arm === CONTROL ? undefined : plannedBases(inputs).length),
    lessonsShown: await Promise.all(library.map(({ entry }) => explainLesson(blobs, entry))),
    reflection: {
      lesson: ended?.lesson ? await explainLesson(blobs, ended.lesson) : null,
      calls: callsOf(pass, arm, "reflect"),
    },
  };
}
