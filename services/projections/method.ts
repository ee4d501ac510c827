import type { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { LogKind } from "../../events/logs.ts";
import type { Vocabulary } from "../../events/message.ts";
import type { Reason } from "../../events/reason.ts";
import type { PinnedTask } from "../../events/task.ts";
import type { PassInputs } from "../../events/task-events.ts";
import type { Charts } from "../../machines/charts.ts";
import type { Arms } from "./arms.ts";
import { type Citations, ENGINE_CITATIONS } from "./citations.ts";
import type { CallRecord, Fold, PassRecord } from "./task-record.ts";

/** What a method's log means, beyond calls and money. Only `inputsOf` and `changes` are required. */
export interface Projection<Pass extends PassRecord = PassRecord, Pins = LaunchPins, Task = PinnedTask>
  extends Fold<Pass> {
  /** What a pass reads, beyond what every method's does. */
  inputsOf(pins: Pins, task: Task): Omit<Pass["inputs"], keyof PassInputs>;
  /** How those inputs differ between two passes, where that makes the earlier one's results void. */
  changes(before: Pass["inputs"], now: Pass["inputs"]): Reason[];
  /** Which blobs its events and results name. It replaces `ENGINE_CITATIONS`, so it must cover those too. */
  citations?: Citations;
  /** The folders that a pass delivers, by their path in the task's results. */
  deliverables?(pass: Pass): Map<string, Digest>;
  /** The types of its own events after which those may have changed. */
  deliversAt?: string[];
  /** Without it, its runs cannot be judged. */
  arms?: Arms<Pass, Pins>;
  /** The method's fields in a task's summary. */
  details?(pass: Pass | undefined): object;
  /** What an open call is doing, in a few words. */
  phaseOf?(call: CallRecord): string;
  /** What a pass that ended with no error came to, in a few words. */
  resultOf?(pass: Pass): string;
  /** The library entries that a pass has left for later tasks. */
  lessonsOf?(pass: Pass): { mode: string; entry: Digest }[];
}

/** One version of a method: all that it takes to read, replay and verify its runs. */
export interface Method {
  vocabulary: Vocabulary;
  charts: Charts;
  projection: Projection;
  /** Which of a run's logs it writes. */
  log: LogKind;
}

export function citationsOf({ projection }: Method): Citations {
  return projection.citations ?? ENGINE_CITATIONS;
}
