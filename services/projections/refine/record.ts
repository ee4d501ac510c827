import { type Digest, digestOf } from "../../../events/digest.ts";
import { leadingMethod } from "../../../events/launch.ts";
import type { RolloutOutcome } from "../../../events/outcome.ts";
import type { Reason } from "../../../events/reason.ts";
import type { RefineEvent, RefineEventOf, RefineInputs, RefinePins } from "../../../events/refine/events.ts";
import type { SharedLessons } from "../../../events/refine/library.ts";
import { Arm, armsOf, CONTROL, Mode, REFINE, type TaskStatus } from "../../../events/refine/terms.ts";
import { sourceDigest } from "../../../events/task.ts";
import { refusal } from "../../base/refusal.ts";
import type { RunRecord } from "../run-record.ts";
import type { Scope } from "../scope.ts";
import type { CallRecord, Fold, PassRecord } from "../task-record.ts";
import { promptsOfMode } from "./shape.ts";

type Blemishes = Pick<RolloutOutcome, "stoppedAt" | "leftOut">;

/** A selection, with what is amiss in the rollout that it chose. */
export type SelectionRecord = RefineEventOf<"selection.made"> & Blemishes;

export interface ModeRecord {
  library: Digest | null;
  calls: CallRecord[];
  /** Of the prompts that it reads. It is worked out here so that a checkpoint holds it, and `status` rehearses no chart. */
  promptsDigest: Digest;
  /** In the order of their starts, which unlike that of their ends is the same on every run. Undefined until one ends. */
  stages: Map<string, StageRecord | undefined>;
  selection?: SelectionRecord;
  ending?: RefineEventOf<"mode.ended">;
}

export interface StageRecord {
  label: string;
  attempts: number;
  fellBack: boolean;
  keptBase: boolean;
  error: Reason | null;
  /** The problems of each rejected attempt, repaired or not. */
  rejections: string[][];
  /** The base or stage whose rollout it shares. */
  shares?: string;
}

export interface RefinePass extends PassRecord {
  inputs: RefineInputs;
  status: TaskStatus | "halted" | null;
  /** A mode appears once its turn has come. */
  modes: Partial<Record<Mode, ModeRecord>>;
  control?: SelectionRecord;
  triage?: RefineEventOf<"triage.made">;
  /** By arm and label, the candidates that have any. Most passes have none. */
  blemishes?: Map<string, Blemishes>;
}

export type RefineRecord = RunRecord<RefinePass>;

export interface RefineScope extends Scope<RefinePins> {
  shared: SharedLessons;
}

export function isRefined<Run extends { scope: Scope }>(
  run: Run,
): run is Run & { record: RefineRecord; scope: RefineScope } {
  return run.scope.pins.method.name === REFINE.name;
}

/** For what only a run of this method has. */
export function refined<Run extends { record: RunRecord; scope: Scope }>(run: Run) {
  const { record, scope } = run;
  if (!isRefined(run) || scope.pins.partOf)
    throw refusal(
      `run "${record.name}"`,
      `was made by ${leadingMethod(scope.pins).name}; name a run of "harness2 run"`,
    );
  return run as Omit<Run, "record" | "scope"> & { record: RefineRecord; scope: RefineScope };
}

export function selectionsOf({ modes, control }: RefinePass): SelectionRecord[] {
  return [...Mode.options.map((mode) => modes[mode]?.selection), control].filter((made) => made !== undefined);
}

/** A finished mode that the new pass was not asked for still stands, as long as nothing that it read has changed. */
function modesCarriedOver(before: RefinePass | null, inputs: RefineInputs): RefinePass["modes"] {
  if (!before) return {};
  // A prompt or an agent that only the new pass has was not read by the old one.
  const within = (digests: object, known: object) =>
    Object.entries(digests)
      .filter(([name]) => name in known)
      .sort();
  const essence = ({
    modes: _m,
    control: _c,
    retry: _r,
    task,
    prompts,
    agents,
    solver,
    ...read
  }: RefineInputs): Digest =>
    digestOf([
      read,
      solver?.components ?? null,
      task.request,
      sourceDigest(task),
      within(prompts, before.inputs.prompts),
      within(agents, before.inputs.agents),
    ]);
  if (essence(before.inputs) !== essence(inputs)) return {};
  const others = Mode.options.filter((mode) => !inputs.modes.includes(mode) && before.modes[mode]?.ending);
  return Object.fromEntries(others.map((mode) => [mode, before.modes[mode]]));
}

function stageRecordOf({
  label,
  attempts,
  error,
  start,
  harness,
  rejections,
  shares,
}: RefineEventOf<"stage.ended">): StageRecord {
  return {
    label,
    attempts,
    fellBack: error !== null,
    keptBase: error === null && harness === start,
    error,
    rejections,
    ...(shares && { shares }),
  };
}

function newModeRecord({ inputs }: RefinePass, { mode, library }: RefineEventOf<"library.pinned">): ModeRecord {
  const promptsDigest = digestOf(promptsOfMode(inputs, mode).map((name) => inputs.prompts[name]));
  return { library, promptsDigest, calls: [], stages: new Map() };
}

function markFailedModes(pass: RefinePass): void {
  const failed = (arm: Arm) => !(arm === CONTROL ? pass.control : pass.modes[arm]?.ending)?.ok;
  const failedModes = pass.status === "base-failed" ? Arm.options : armsOf(pass.inputs).filter(failed);
  for (const call of pass.calls.values()) call.failedModes = failedModes;
}

function keepBlemishes(pass: RefinePass, { mode, pool }: RefineEventOf<"selection.started">): void {
  for (const { label, rollout } of pool) {
    if (rollout.kind !== "rollout" || !(rollout.stoppedAt || rollout.leftOut)) continue;
    const { stoppedAt, leftOut } = rollout;
    pass.blemishes ??= new Map();
    pass.blemishes.set(`${mode}/${label}`, { ...(stoppedAt && { stoppedAt }), ...(leftOut && { leftOut }) });
  }
}

function selectionRecordOf({ blemishes }: RefinePass, made: RefineEventOf<"selection.made">): SelectionRecord {
  const ofChosen = made.chosen && blemishes?.get(`${made.mode}/${made.chosen.label}`);
  return ofChosen ? { ...made, ...ofChosen } : made;
}

function applyToMode(pass: RefinePass, mode: ModeRecord, event: RefineEvent): void {
  if (event.type === "stage.started") mode.stages.set(event.label, undefined);
  else if (event.type === "stage.ended") mode.stages.set(event.label, stageRecordOf(event));
  else if (event.type === "selection.made") mode.selection = selectionRecordOf(pass, event);
  else if (event.type === "mode.ended") mode.ending = event;
  else if ("call" in event) mode.calls.push(pass.calls.get(event.call) as CallRecord);
}

export const refineFold: Fold<RefinePass> = {
  open(pass, before) {
    const opened = pass as Omit<RefinePass, "modes">;
    return { ...opened, modes: modesCarriedOver(before, opened.inputs) };
  },
  apply({ pass }, event: RefineEvent) {
    if (pass?.generation !== event.generation) return;
    if (event.type === "task.ended") markFailedModes(pass);
    if (event.type === "triage.made") pass.triage = event;
    if (!("mode" in event) || event.mode === "base") return;
    if (event.type === "selection.started") keepBlemishes(pass, event);
    else if (event.type === "library.pinned") pass.modes[event.mode] = newModeRecord(pass, event);
    else if (event.mode === CONTROL)
      pass.control = event.type === "selection.made" ? selectionRecordOf(pass, event) : pass.control;
    else if (pass.modes[event.mode]) applyToMode(pass, pass.modes[event.mode] as ModeRecord, event);
  },
};
