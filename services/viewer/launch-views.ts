// A run is many launches, and some may be parts that other methods do. This says which one a page is about.
import type { ComparePins } from "../../events/compare/events.ts";
import { COMPARE } from "../../events/compare/terms.ts";
import type { Digest } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { EntryRetired, RefinePins } from "../../events/refine/events.ts";
import { armsOf, REFINE } from "../../events/refine/terms.ts";
import { UserError } from "../base/user-error.ts";
import { counted } from "../base/wording.ts";
import type { RefineScope } from "../projections/refine/record.ts";
import { pinsOfLaunch } from "../projections/run-record.ts";
import { countUpTo, markAt } from "../projections/timeline.ts";
import type { WatchedRun } from "./watched-run.ts";

export function launchesAt({ timeline: { launches } }: WatchedRun, at: number) {
  return launches.slice(0, countUpTo(launches, at));
}

/** The launch of that number, or else the latest. A method's own launch gives way to its last part once it is done. */
export async function launchShown(run: WatchedRun, at: number, number?: number) {
  const launches = launchesAt(run, at);
  const isDone = markAt(run.timeline.run, at)?.status === "done";
  const latest = (isDone && launches.findLast(({ pins }) => pins.partOf)) || launches.at(-1);
  const shown = launches.find(({ launch }) => launch === number) ?? latest;
  const next = shown && launches[launches.indexOf(shown) + 1];
  /** The launch's last event so far. */
  const until = next ? next.seq - 1 : at;
  return { scope: await run.scopeAt(until), until };
}

/** The latest launch of `refine`, which has the library. */
export async function refiningAt(run: WatchedRun, at: number) {
  const refining = launchesAt(run, at).findLast(({ pins }) => pins.method.name === REFINE.name);
  if (!refining) throw new UserError(`Run "${run.log.run}" has refined no task, so it has no lessons.`);
  const { scope, until } = await launchShown(run, at, refining.launch);
  return { scope: scope as RefineScope, until };
}

export function retiredAt({ timeline: { methodEvents } }: WatchedRun, at: number): Set<Digest> {
  const events = methodEvents.slice(0, countUpTo(methodEvents, at)).map(({ event }) => event);
  return new Set(events.flatMap((event) => (event.type === "entry.retired" ? (event as EntryRetired).entry : [])));
}

/** Such as "practise", or "heat, distil2". */
function partName(pins: LaunchPins): string | undefined {
  const entrant = (pins as Partial<ComparePins>).described?.[0]?.name;
  return pins.partOf && (entrant && pins.partOf.step !== "test" ? `${pins.partOf.step}, ${entrant}` : pins.partOf.step);
}

/** By generation. In a run that has parts, a pass says which part it was. */
export function passNames({ timeline }: WatchedRun, passes: { generation: number; launch: number }[]) {
  const named = passes.map(({ generation, launch }) => {
    const pins = pinsOfLaunch(timeline.record, launch);
    const part = pins && partName(pins);
    return [generation, part ? `${generation} · ${part}` : `Pass ${generation}`] as const;
  });
  return Object.fromEntries(named);
}

function settingsOf(pins: LaunchPins): string[] {
  if (pins.method.name === REFINE.name) return [`k = ${(pins as RefinePins).k}`, armsOf(pins as RefinePins).join(", ")];
  if (pins.method.name !== COMPARE.name) return [pins.method.name];
  const { described, repeats } = pins as ComparePins;
  return [`eval of ${described.map(({ name }) => name).join(" against ")}`, counted(repeats, "repeat")];
}

/** The run's own method, its settings in a few words, and the launches that were its parts. */
export function methodAt(run: WatchedRun, at: number) {
  const launches = launchesAt(run, at);
  const pins = launches.findLast(({ pins }) => !pins.partOf)?.pins;
  if (!pins) throw new UserError(`Run "${run.log.run}" was never launched.`);
  const solver = pins.agents.solver?.model ?? pins.agents.solver?.kind;
  const refining = pins.method.name === REFINE.name ? (pins as RefinePins) : undefined;
  return {
    method: pins.method.name,
    solver,
    k: refining?.k,
    arms: refining && armsOf(refining),
    settings: [...(solver ? [solver] : []), ...settingsOf(pins)],
    parts: launches.flatMap(({ launch, pins }) => (pins.partOf ? [{ launch, name: partName(pins) ?? "" }] : [])),
  };
}
