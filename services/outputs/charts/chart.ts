import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from "xstate";

export interface ChartState {
  /** XState's id of the state node, such as `task.refining.parallel.proposing`. */
  id: string;
  name: string;
  type: "atomic" | "compound" | "parallel" | "final" | "history";
  /** The id of the child that a compound state enters first. */
  initial: string | null;
  states: ChartState[];
}

export interface ChartTransition {
  /** Tells apart transitions that differ only in their guards. */
  id: string;
  source: string;
  /** The source again if the transition `stays`. */
  target: string;
  /** It has no target: the event changes only the context. */
  stays: boolean;
  /** An event's type, `always` for an eventless transition, or `done` for the end of the source's children. */
  event: string;
  /** `else` for the last of several choices, if it has no guard. */
  guard: string | null;
  actions: string[];
}

/** A machine as plain data, from which every format is drawn. */
export interface Chart {
  root: ChartState;
  transitions: ChartTransition[];
}

export const EVENTLESS = "always";

export function chartOf(machine: AnyStateMachine): Chart {
  return { root: stateOf(machine.root), transitions: transitionsUnder(machine.root) };
}

/** The state and all that it holds, parents first. */
export function statesUnder(state: ChartState): ChartState[] {
  return [state, ...state.states.flatMap(statesUnder)];
}

/** The transitions that change no state. They are written inside their state, with no arrow. */
export function stayingIn(chart: Chart, state: ChartState): ChartTransition[] {
  return chart.transitions.filter(({ source, stays }) => stays && source === state.id);
}

/** A transition of the machine's root, which can be taken from any state. */
export function leavesRoot({ source, stays }: ChartTransition): boolean {
  return !stays && !source.includes(".");
}

/** The event and the guard, a line each. By the convention of statecharts, an eventless arrow names no event. */
export function labelOf(transition: ChartTransition): string[] {
  const { event, guard } = transition;
  const lines = [event !== EVENTLESS && event, guard !== null && `[${guard}]`];
  return [...lines, leavesRoot(transition) && "from any state"].filter((line) => line !== false);
}

function stateOf(node: AnyStateNode): ChartState {
  return {
    id: node.id,
    name: node.key,
    type: node.type,
    initial: node.type === "compound" ? (node.initial.target[0]?.id ?? null) : null,
    states: Object.values(node.states).map(stateOf),
  };
}

function transitionsUnder(node: AnyStateNode): ChartTransition[] {
  const own = [...node.transitions.values(), node.always ?? []].flat();
  return [...own.map(transitionOf), ...Object.values(node.states).flatMap(transitionsUnder)];
}

export function transitionOf(transition: AnyTransitionDefinition): ChartTransition {
  const { source, eventType, guard, target = [], actions } = transition;
  if (target.length > 1) throw new Error(`a chart cannot show the transition from ${source.id} to several states`);
  const choices: AnyTransitionDefinition[] = (eventType ? source.transitions.get(eventType) : source.always) ?? [];
  const position = choices.indexOf(transition);
  const event = eventType.startsWith("xstate.done.state.") ? "done" : eventType || EVENTLESS;
  const unguarded = position > 0 ? "else" : null;
  return {
    id: `${source.id}:${event}:${position}`,
    source: source.id,
    target: (target[0] ?? source).id,
    stays: target.length === 0,
    event,
    guard: guard ? nameOf(guard, source) : unguarded,
    actions: actions.map((action) => nameOf(action, source)),
  };
}

/** The name of a guard or an action. A parameter that only repeats the name of an enclosing state is left out. */
function nameOf(reference: unknown, source: AnyStateNode): string {
  if (typeof reference === "string") return reference;
  const { type, params } = reference as { type?: string; params?: unknown };
  if (typeof reference === "function" || !type) throw new Error(`${source.id} has a guard or action with no name`);
  return typeof params === "string" && !source.path.includes(params) ? `${type}(${params})` : type;
}
