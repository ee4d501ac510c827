import { z } from "zod";
import { SidesCompared } from "../../events/compare/events.ts";
import { ShownLearnEvent } from "../../events/learn/shown-events.ts";
import { LEARNING } from "../../events/learn/terms.ts";
import { ShownRunEvent, ShownTaskEvent } from "../../events/refine/shown-events.ts";
import type { LiveStep } from "../../events/trajectory.ts";
import { list, sequence, text } from "../base/parsing/fields.ts";
import { refusal, unknown } from "../base/refusal.ts";
import { rest } from "../base/signals.ts";
import { taskNamed } from "../base/task-named.ts";
import { parseFlags } from "../launch/settings/run-options.ts";
import { eventsIn, type LogEvent } from "../outputs/log-events.ts";
import { messageOfEvent } from "../projections/events.ts";
import { learnLaunchOf } from "../projections/learn/record.ts";
import type { Store } from "../store/connection.ts";
import { readLaunches, withLaunch } from "../store/journal/stored-run.ts";
import { liveSteps } from "../store/live.ts";
import { Log } from "../store/log.ts";
import { openLog, tasksOfRun } from "./reading.ts";
import type { Session } from "./session.ts";

const LAUNCH_POLL_MS = 250;
const TYPES = [...ShownRunEvent.options, ...ShownTaskEvent.options, SidesCompared, ...ShownLearnEvent.options].map(
  ({ shape }) => shape.type.value,
);

const EventFlags = z.object({ from: sequence, task: text, type: list(text.toLowerCase()) }).partial();

/** `from` is the first `seq` wanted. A `type` is a whole name, such as `call.ended`, or its first part. */
export type EventQuery = z.input<typeof EventFlags> & Following;

export interface Following {
  /** Waits for more until this aborts. */
  follow?: AbortSignal;
}

function typesNamed(names: string[]): Set<string> {
  return new Set(
    names.flatMap((name) => {
      const named = TYPES.filter((type) => [type, type.split(".")[0]].includes(name.replace(/\.\*$/, "")));
      if (named.length === 0) throw refusal("--type", unknown("type", name, TYPES));
      return named;
    }),
  );
}

async function awaitLaunch(session: Session, run: string, follow: AbortSignal): Promise<void> {
  const log = new Log(await session.store(), run);
  if (await log.lastSeq()) return;
  session.notice(`Waiting for run "${run}" to start.`);
  while ((await rest(LAUNCH_POLL_MS, follow)) && !(await log.lastSeq()));
}

/** A learning has a task of its own beside the user's. */
async function taskIdsOf(store: Store, name: string): Promise<string[]> {
  const run = await withLaunch(store, await readLaunches(store, name));
  return [...(await tasksOfRun(run)).map(({ id }) => id), ...(learnLaunchOf(run.record) ? [LEARNING] : [])];
}

export async function* events(session: Session, { follow, ...query }: EventQuery): AsyncGenerator<LogEvent> {
  const { from = 0, task: typed, type } = parseFlags(EventFlags, query);
  const types = type && typesNamed(type);
  if (follow && session.location.run) await awaitLaunch(session, session.location.run, follow);
  if (follow?.aborted) return;
  const { store, log } = await openLog(session);
  const task = typed && taskNamed("--task", typed, await taskIdsOf(store, log.run));
  for await (const message of log.read({ task, follow, from: Math.max(messageOfEvent(from), 1) })) {
    yield* eventsIn(log.run, message).filter((event) => event.seq >= from && (types?.has(event.type) ?? true));
  }
}

export async function* steps(
  session: Session,
  task: string,
  call: string,
  { follow }: Following,
): AsyncGenerator<LiveStep> {
  const { store, run } = await session.findRun();
  yield* liveSteps(store, { run, task, call }, follow);
}
