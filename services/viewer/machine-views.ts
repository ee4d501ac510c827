// The real machines, replayed as far as an event: which states are active, and how they were reached.
import type { AnyEventObject, AnyMachineSnapshot } from "xstate";
import { isEvent } from "../../events/task-events.ts";
import { IllegalEventError, start } from "../../machines/instance.ts";
import { type AnyInstance, evolve, openPass, type Pass } from "../../machines/pass.ts";
import { methodOf } from "../decisions/methods.ts";
import { activeStates, transitionsAtStart, transitionsTaken } from "../outputs/charts/activity.ts";
import { taskEventsIn } from "../projections/events.ts";
import { markAt } from "../projections/timeline.ts";
import { launchesAt } from "./launch-views.ts";
import { isUnderWay, statusAt } from "./run-views.ts";
import type { WatchedRun } from "./watched-run.ts";

/** The last event that reached a machine. Without `before` that event started it. */
interface Move {
  id: string;
  seq: number;
  event: AnyEventObject;
  before?: AnyInstance;
  after: AnyInstance;
  input?: unknown;
}

function stateOf({ id, after }: Move) {
  const { status }: AnyMachineSnapshot = after.snapshot;
  const active = activeStates(after);
  const leaves = active.filter((state) => !active.some((other) => other.startsWith(`${state}.`)));
  const names = leaves.map((state) => state.split(".").slice(-2).join(".").replace(`${after.machine.id}.`, ""));
  return { id, machine: after.machine.id, state: names.join(", "), done: status !== "active" };
}

function litBy(move: Move) {
  const { seq, event, before, after, input } = move;
  const taken = before ? transitionsTaken(before, event) : input ? transitionsAtStart(after.machine, input) : [];
  return { ...stateOf(move), seq, event: event.type, active: activeStates(after), taken: taken.map(({ id }) => id) };
}

/** `stopped` says why nothing is happening in the states that the log left it in. */
export type LitMachine = ReturnType<typeof litBy> & { stopped?: string };

/** A killed launch logs no end, so its machine is still where it was. */
export async function runMachineAt(run: WatchedRun, at: number): Promise<LitMachine | null> {
  const mark = markAt(run.timeline.run, at);
  if (!mark) return null;
  const { status } = await statusAt(run, at);
  const isLost = mark.after.snapshot.hasTag("live") && status !== mark.status;
  return { ...litBy({ ...mark, id: "run" }), stopped: isLost ? status : undefined };
}

/** A selection and its call share a name, so each id begins with its machine's. */
function instancesOf(pass: Pass | undefined): Map<string, AnyInstance> {
  if (!pass) return new Map();
  return new Map<string, AnyInstance>([
    ["task", pass.task],
    ...[...pass.parts].map(([id, part]) => [`${part.machine.id} ${id}`, part] as const),
    ...[...pass.calls].map(([id, { instance }]) => [`call ${id}`, instance] as const),
  ]);
}

async function movesOf(run: WatchedRun, at: number, task: string, generation: number | undefined) {
  const events = [...taskEventsIn(await run.messagesOf(task, at))];
  const openings = events.filter(([{ type }]) => type === "pass.opened").map(([event]) => event.generation);
  const wanted = openings.find((opened) => opened === generation) ?? openings.at(-1);
  const moves = new Map<string, Move>();
  let pass: Pass | undefined;
  try {
    for (const [logged, { seq, time }, method] of events.filter(([event]) => event.generation === wanted)) {
      const { charts } = methodOf(method);
      const earlier = instancesOf(pass);
      pass = isEvent(logged, "pass.opened") ? openPass(charts, logged) : pass && evolve(pass, logged, time);
      const route = charts.routes[logged.type];
      const input = pass && route?.kind === "starts" && route.input(logged, pass.inputs);
      for (const [id, after] of instancesOf(pass)) {
        const before = earlier.get(id);
        if (before === after) continue;
        // A new call's machine starts and takes its first event in one step.
        const fresh = id.startsWith("call ") ? start(after.machine, after.snapshot.context) : undefined;
        moves.set(id, { id, seq, event: { ...logged, time }, before: before ?? fresh, after, input });
      }
    }
  } catch (error) {
    if (!(error instanceof IllegalEventError)) throw error;
    return { moves: [...moves.values()], generation: wanted, fault: error.message };
  }
  return { moves: [...moves.values()], generation: wanted, fault: null };
}

/** The task's machine, and beside it the one named by `of`, or else the one that moved last. */
export async function taskMachinesAt(run: WatchedRun, at: number, asked: { task: string; pass?: number; of?: string }) {
  const { moves, generation, fault } = await movesOf(run, at, asked.task, asked.pass);
  const [task, ...others] = moves;
  const latest = others.toSorted((a, b) => b.seq - a.seq)[0];
  const other = asked.of === undefined ? latest : others.find(({ id }) => id === asked.of);
  const { status } = await statusAt(run, at);
  const isReplaced = markAt(run.timeline.tasks.get(asked.task)?.marks, at)?.generation !== generation;
  const stopped = isReplaced ? "replaced" : isUnderWay(status) ? undefined : status;
  const lit = (move: Move): LitMachine => ({ ...litBy(move), stopped: stateOf(move).done ? undefined : stopped });
  return { task: task && lit(task), other: other && lit(other), others: others.map(stateOf), fault };
}

/** Where a method has others do its parts, its own launches have one task, whose machine is the whole run's. */
export async function ownMachineAt(run: WatchedRun, at: number) {
  const own = launchesAt(run, at).findLast(({ pins }) => !pins.partOf);
  const [only, ...others] = own ? (await run.scopeAt(own.seq)).tasks : [];
  if (!only || others.length > 0 || !run.timeline.launches.some(({ pins }) => pins.partOf)) return null;
  const { task } = await taskMachinesAt(run, at, { task: only.id });
  return task ? { ...task, id: only.id } : null;
}
