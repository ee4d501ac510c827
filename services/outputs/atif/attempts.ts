// Every attempt of a log in which an agent ran, in any method and any pass.
import type { Spend } from "../../../events/agent.ts";
import { type AttemptRef, attemptId, type Transcript } from "../../../events/call-events.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import type { Outcome } from "../../../events/outcome.ts";
import { isEvent, type TaskEventOf } from "../../../events/task-events.ts";

export interface Attempt extends AttemptRef, Pick<TaskEventOf<"call.requested">, "role" | "mode" | "label" | "key"> {
  launch: number;
  claimedAt: number;
  reportedAt: number;
  spend: Spend;
  transcript: Transcript;
  /** Undefined where another attempt had replaced this one. */
  outcome: Outcome | undefined;
  /** A later pass found that its files are damaged, or show grading text. */
  isCondemned?: boolean;
}

export async function attemptsIn(messages: AsyncIterable<LoggedMessage>): Promise<Attempt[]> {
  const calls = new Map<string, TaskEventOf<"call.requested">>();
  const claims = new Map<string, Pick<Attempt, "launch" | "claimedAt">>();
  const byTask = new Map<string, Attempt[]>();
  for await (const { task, events, time } of messages) {
    if (task === null) continue;
    const attempts = byTask.get(task) ?? [];
    byTask.set(task, attempts);
    const callId = (event: Pick<AttemptRef, "generation" | "call">) => attemptId({ ...event, task, attempt: 0 });
    for (const event of events) {
      if (isEvent(event, "call.requested")) calls.set(callId(event), event);
      if (isEvent(event, "call.claimed"))
        claims.set(attemptId({ ...event, task }), { launch: event.launch, claimedAt: time });
      if (isEvent(event, "pass.opened")) {
        for (const earlier of attempts) earlier.isCondemned ||= event.damaged.includes(earlier.key);
      }
      if (!isEvent(event, "call.reported", "call.refused")) continue;
      const { generation, call, attempt, spend, transcript } = event;
      const [opening, claim] = [calls.get(callId(event)), claims.get(attemptId({ ...event, task }))];
      if (!opening || !claim) continue;
      const { role, mode, label, key } = opening;
      const outcome = event.type === "call.reported" ? event.outcome : undefined;
      const reference = { task, generation, call, attempt, role, mode, label, key };
      if (transcript) attempts.push({ ...reference, ...claim, reportedAt: time, spend, transcript, outcome });
    }
  }
  return [...byTask.values()].flat();
}
