import type { AgentSettings } from "../events/agent.ts";
import type { WorkRole } from "../events/role.ts";
import type { TaskEvent } from "../events/task-events.ts";

/** A call as a machine asks for it. A method adds whatever it needs to make the call's brief. */
export interface CallRequest {
  /** Unique in a pass. */
  id: string;
  role: WorkRole;
  mode: string;
  label: string;
  /** The name of the prompt that it reads. */
  prompt: string;
  /** A program of the task's own, in the place of the role's agent. */
  agent?: AgentSettings;
}

/** What a state needs from outside. It stands for as long as the state does, so a crash only delays it. */
export type Want =
  | { kind: "event"; event: TaskEvent }
  | { kind: "call"; request: CallRequest }
  | { kind: "worker"; notBefore: number }
  | { kind: "pause"; message: string };

/** The `meta` of a state that wants something. */
export interface Wanting<Context> {
  wants(context: Context): Want[];
}

/** Makes the `meta` of states, typed for one method's events and requests. */
export function wanting<Event extends TaskEvent, Request extends CallRequest>() {
  return {
    wantsEvent: <Context>(make: (context: Context) => Event | Event[]): Wanting<Context> => ({
      wants: (context) => ([] as Event[]).concat(make(context)).map((event) => ({ kind: "event", event })),
    }),
    wantsCalls: <Context>(make: (context: Context) => Request[]): Wanting<Context> => ({
      wants: (context) => make(context).map((request) => ({ kind: "call", request })),
    }),
  };
}

/** Machines have no clock: an event comes with the time of its message. */
export type Timed<Event> = Event & { time: number };
