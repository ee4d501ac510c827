import type { SelectorBrief } from "../events/briefs.ts";
import type { Digest } from "../events/digest.ts";
import type { Arm, Mode, PromptName } from "../events/refine/terms.ts";
import type { TaskEvent } from "../events/task-events.ts";

/** A call as a machine asks for it. `briefOf` turns it into all that the call reads. */
export type CallRequest = { id: string; label: string } & (
  | { role: "solver"; mode: Mode | "base"; harness: Digest }
  | {
      role: "proposer" | "composer";
      mode: Mode;
      prompt: PromptName;
      round: number;
      harness: Digest;
      problems: string[];
      sees: string[];
    }
  | ({ role: "selector"; mode: Arm } & Pick<SelectorBrief, "candidates" | "shownAs">)
  | { role: "reflector"; mode: Mode }
);

/** What a state needs from outside. It stands for as long as the state does, so a crash only delays it. */
export type Want =
  | { kind: "event"; event: TaskEvent }
  | { kind: "call"; request: CallRequest }
  | { kind: "worker"; notBefore: number }
  | { kind: "pause"; reason: string };

/** The `meta` of a state that wants something. */
export interface Wanting<Context> {
  wants(context: Context): Want[];
}

export function wantsEvent<Context>(make: (context: Context) => TaskEvent): Wanting<Context> {
  return { wants: (context) => [{ kind: "event", event: make(context) }] };
}

export function wantsCalls<Context>(make: (context: Context) => CallRequest[]): Wanting<Context> {
  return { wants: (context) => make(context).map((request) => ({ kind: "call", request })) };
}

/** Machines have no clock: an event comes with the time of its message. */
export type TimedEvent = TaskEvent & { time: number };
