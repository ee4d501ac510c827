import { type Limits, Reads } from "../../events/call-events.ts";
import { type Digest, digestOf } from "../../events/digest.ts";
import type { Outcome } from "../../events/outcome.ts";
import { Arm, CONTROL, Mode, type Role } from "../../events/refine/terms.ts";
import type { PassInputs, TaskEvent, TaskEventOf, TaskStatus } from "../../events/task-events.ts";
import { armsOf } from "../../machines/refine/labels.ts";
import { type Shared, share } from "./sharing.ts";
import { emptyTally, type Tally } from "./spend.ts";

export interface CallRecord {
  id: string;
  role: Role;
  mode: Arm | "base";
  key: Digest;
  /** As `packed` gives them. */
  reads: string;
  /** The generation in which an agent really ran. */
  from: number;
  /** All its attempts. A reused call shares the tally of the call that it reuses. */
  cost: Tally;
  limits?: Limits;
  outcome?: Outcome;
  /** The arms that failed in the last finished pass that used it. */
  failedArms?: readonly Arm[];
  damaged?: true;
}

export interface StageRecord {
  label: string;
  attempts: number;
  fellBack: boolean;
  keptBase: boolean;
  error: string | null;
  /** The problems of each rejected attempt, repaired or not. */
  rejections: string[][];
}

export interface ModeRecord {
  library: Digest | null;
  calls: CallRecord[];
  stages: Map<string, StageRecord>;
  selection?: TaskEventOf<"selection.made">;
  ending?: TaskEventOf<"mode.ended">;
}

export interface PassRecord {
  generation: number;
  /** The last launch that opened or kept it. */
  launch: number;
  /** The last launch in which one of its calls was claimed. */
  workedIn: number | null;
  inputs: PassInputs;
  /** Null until the pass has ended. */
  status: TaskStatus | "halted" | null;
  errors: string[];
  stale: string[];
  calls: Map<string, CallRecord>;
  /** A mode appears once its turn has come. */
  modes: Partial<Record<Mode, ModeRecord>>;
  control?: TaskEventOf<"selection.made">;
}

export interface TaskRecord {
  id: string;
  pass: PassRecord | null;
  /** The resume projection: the latest result for each call key, over all passes, oldest first. */
  results: Map<Digest, CallRecord>;
}

const READ_PARTS = Reads.keyof().options;

/** One text takes a third of the memory of its parts. */
function packed(reads: Reads): string {
  return READ_PARTS.map((part) => reads[part]).join(" ");
}

export function readsOf({ reads }: CallRecord): Reads {
  return Object.fromEntries(reads.split(" ").map((value, index) => [READ_PARTS[index], value]));
}

export function selectionsOf({ modes, control }: PassRecord): TaskEventOf<"selection.made">[] {
  return [...Mode.options.map((mode) => modes[mode]?.selection), control].filter((made) => made !== undefined);
}

export function newTaskRecord(id: string): TaskRecord {
  return { id, pass: null, results: new Map() };
}

/** A finished mode that the new pass was not asked for still stands, as long as nothing that it read has changed. */
function modesCarriedOver(before: PassRecord | null, inputs: PassInputs): PassRecord["modes"] {
  const essence = ({ modes: _m, control: _c, retry: _r, task, ...read }: PassInputs): Digest =>
    digestOf([read, task.request, task.input]);
  if (!before || essence(before.inputs) !== essence(inputs)) return {};
  const others = Mode.options.filter((mode) => !inputs.modes.includes(mode) && before.modes[mode]?.ending);
  return Object.fromEntries(others.map((mode) => [mode, before.modes[mode]]));
}

function openPass(task: TaskRecord, opened: TaskEventOf<"pass.opened">, shared: Shared): void {
  const { generation, launch, damaged } = opened;
  const { task: pinned, ...common } = opened.inputs;
  const inputs = { ...share(shared, common), task: pinned };
  const modes = modesCarriedOver(task.pass, inputs);
  task.pass = {
    generation,
    launch,
    inputs,
    modes,
    workedIn: null,
    status: null,
    errors: [],
    stale: [],
    calls: new Map(),
  };
  for (const key of damaged) {
    const result = task.results.get(key);
    if (result) result.damaged = true;
  }
}

/** Named from the start, since fields that are added later take more room. */
const UNKNOWN_YET = { limits: undefined, outcome: undefined, failedArms: undefined };

function openCall(
  task: TaskRecord,
  pass: PassRecord,
  event: TaskEventOf<"call.requested" | "call.reused">,
  shared: Shared,
): void {
  const { key, reads, generation } = event;
  const { id, role, mode } = share(shared, { id: event.call, role: event.role, mode: event.mode });
  const reused = event.type === "call.reused" ? task.results.get(key) : undefined;
  const call = reused ?? {
    id,
    role,
    mode,
    key,
    reads: packed(reads),
    from: generation,
    cost: emptyTally(),
    ...UNKNOWN_YET,
  };
  pass.calls.set(id, call);
  if (mode !== "base" && mode !== CONTROL) pass.modes[mode]?.calls.push(call);
}

function applyToCall(
  task: TaskRecord,
  pass: PassRecord,
  event: TaskEventOf<"call.claimed" | "call.ended">,
  shared: Shared,
): void {
  const call = pass.calls.get(event.call);
  if (!call) return;
  if (event.type === "call.claimed") {
    call.limits = share(shared, event.limits);
    pass.workedIn = event.launch;
    return;
  }
  call.outcome = event.outcome;
  task.results.delete(call.key);
  task.results.set(call.key, call);
}

function applyToMode(mode: ModeRecord, event: TaskEventOf<"stage.ended" | "selection.made" | "mode.ended">): void {
  if (event.type === "selection.made") mode.selection = event;
  else if (event.type === "mode.ended") mode.ending = event;
  else {
    const { label, attempts, error, start, harness, rejections } = event;
    mode.stages.set(label, {
      label,
      attempts,
      fellBack: error !== null,
      keptBase: error === null && harness === start,
      error,
      rejections,
    });
  }
}

function endPass(pass: PassRecord, { status, errors }: TaskEventOf<"task.ended">): void {
  pass.status = status;
  pass.errors = errors;
  const failed = (arm: Arm) => !(arm === CONTROL ? pass.control : pass.modes[arm]?.ending)?.ok;
  const failedArms = status === "base-failed" ? Arm.options : armsOf(pass.inputs).filter(failed);
  for (const call of pass.calls.values()) call.failedArms = failedArms;
}

export function applyToTask(task: TaskRecord, event: TaskEvent, shared: Shared): void {
  if (event.type === "pass.opened") openPass(task, event, shared);
  const { pass } = task;
  if (pass?.generation !== event.generation) return;
  switch (event.type) {
    case "pass.kept":
      pass.launch = event.launch;
      pass.stale = event.stale;
      break;
    case "library.pinned":
      pass.modes[event.mode] = { library: event.library, calls: [], stages: new Map() };
      break;
    case "call.requested":
    case "call.reused":
      openCall(task, pass, event, shared);
      break;
    case "call.claimed":
    case "call.ended":
      applyToCall(task, pass, event, shared);
      break;
    case "stage.ended":
    case "selection.made":
    case "mode.ended": {
      if (event.type === "selection.made" && event.mode === CONTROL) pass.control = event;
      const mode = event.mode !== CONTROL && pass.modes[event.mode];
      if (mode) applyToMode(mode, event);
      break;
    }
    case "task.ended":
      endPass(pass, event);
      break;
    case "task.halted":
      pass.status = "halted";
      pass.errors = [event.reason];
  }
}
