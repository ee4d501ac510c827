// What can be kept of a run whose logs have lost messages.
import { chainOf, type LogKind } from "../../../events/logs.ts";
import { FORMAT_VERSION, FormatError, type LoggedMessage } from "../../../events/message.ts";
import type { EngineRunEvent, Launch } from "../../../events/run-events.ts";
import { isEvent } from "../../../events/task-events.ts";
import { refusal } from "../../base/refusal.ts";
import { methodOf, writeMessage } from "../../decisions/methods.ts";
import { spentAtMost } from "../../projections/ledger.ts";
import { applyMessage, chainHead, launchNumber, newRunRecord, type RunRecord } from "../../projections/run-record.ts";
import { parseLogged } from "../../store/log.ts";
import type { Material, Stored } from "./material.ts";

export interface Salvage {
  /** Numbered afresh, with no gap. */
  kept: Stored[];
  record: RunRecord;
  /** Messages that are still there, but build on one that is not. */
  dropped: number;
  /** What the dropped ones report as spent. */
  droppedUsd: number;
}

function isUnfounded(record: RunRecord, { task, previous, events }: LoggedMessage, isAfterGap: boolean): boolean {
  if (previous !== (record.heads.get(chainOf(record.log, task))?.hash ?? null)) return true;
  if (!isAfterGap) return false;
  // A seal may name a head that is lost, and a task's event a launch that is.
  if (task === null) return events.some((event) => "seal" in event);
  return events.some((event) => "launch" in event && Number(event.launch) > launchNumber(record));
}

/** A message of a later format is no loss, so it is never dropped. */
function parsed(run: string, log: LogKind, { seq, data }: Stored): LoggedMessage {
  try {
    return parseLogged(seq, data, log);
  } catch (error) {
    throw error instanceof FormatError ? refusal(`run "${run}"`, `cannot be recovered: ${error.message}`) : error;
  }
}

/** Keeps each chain as far as it is unbroken. That is a state which a crash could have left, so a launch goes on from it. */
export async function salvage(material: Material, log: LogKind): Promise<Salvage> {
  const found: Salvage = { kept: [], record: newRunRecord(material.run, log), dropped: 0, droppedUsd: 0 };
  const { kept, record } = found;
  for await (const stored of log === "main" ? material.log() : material.grades()) {
    const [seq, message] = [kept.length + 1, parsed(material.run, log, stored)];
    if (isUnfounded(record, message, log === "main" && stored.seq !== seq)) {
      found.dropped++;
      for (const event of message.events)
        if (isEvent(event, "call.reported", "call.refused")) found.droppedUsd += event.spend.usd;
    } else {
      applyMessage(record, { ...message, seq }, methodOf(message.method));
      kept.push({ seq, data: stored.data });
    }
  }
  return found;
}

async function* inTurn(messages: Stored[]): AsyncGenerator<Stored> {
  yield* messages;
}

/** The run as it goes on: what was kept, and then the word that its loss is accepted. */
export function withLossAccepted(
  material: Material,
  { main, grades }: Record<LogKind, Salvage>,
  { pins: { method } }: Launch,
  usd: number,
): Material {
  const events: EngineRunEvent[] = [{ type: "loss.accepted", usd }];
  const head = chainHead(grades.record, null)?.hash;
  if (head) events.push({ type: "judging.charged", total: spentAtMost(grades.record.ledger), head });
  const previous = chainHead(main.record, null)?.hash ?? null;
  const data = writeMessage({ version: FORMAT_VERSION, method, time: Date.now(), previous, task: null, events });
  const log = [...main.kept, { seq: main.kept.length + 1, data }];
  return { ...material, log: () => inTurn(log), grades: () => inTurn(grades.kept) };
}
