import type { AgentSettings } from "../../../events/agent.ts";
import type { MethodId } from "../../../events/launch.ts";
import type { RefineLaunch, RefinePins } from "../../../events/refine/events.ts";
import { AgentName, REFINE } from "../../../events/refine/terms.ts";
import { refineVocabulary } from "../../../events/refine/vocabulary.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { getValue, type ReadableBlobs } from "../../base/blobs/blobs.ts";
import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { latestLaunch, type RunRecord } from "../../projections/run-record.ts";
import { checkSameMethod } from "../start.ts";
import type { Pinned } from "./prepare.ts";

interface Identity {
  pins: RefinePins;
  taskIds: string[];
}

const NEW_RUN = "start another run with --run NAME";

function fieldsOf({ k, seed, pool, ablate, agents }: RefinePins): [string, unknown][] {
  const ofAgent = (name: string, { kind, model }: AgentSettings): [string, unknown][] => [
    [`the ${name}'s kind`, kind],
    [`the ${name}'s model`, model],
  ];
  return [
    ["k", k],
    ["the seed", seed],
    ["the pool", pool],
    ["--ablate", ablate?.join()],
    ...AgentName.options.flatMap((name) => ofAgent(name, agents[name])),
  ];
}

function missingFrom(list: string[], ids: string[]): string | undefined {
  const listed = new Set(list);
  const missing = ids.filter((id) => !listed.has(id));
  return missing.length > 1 ? `${missing[0]} and ${counted(missing.length - 1, "other")}` : missing[0];
}

/** A run is one experiment, so a launch that would make it another is refused. */
function checkIdentity(run: string, before: Identity, now: Identity, extend: boolean): void {
  const refuse = (problem: string) => refusal(`run "${run}"`, problem);
  const earlier = new Map(fieldsOf(before.pins));
  for (const [field, value] of fieldsOf(now.pins)) {
    const [was, is] = [earlier.get(field), value].map((shown) => shown ?? "not set");
    if (was !== is) throw refuse(`${field} was ${was} and is now ${is}; change it back, or ${NEW_RUN}`);
  }
  const dropped = missingFrom(now.taskIds, before.taskIds);
  if (dropped) throw refuse(`the task list no longer has ${dropped}; list the same tasks again, or ${NEW_RUN}`);
  const added = missingFrom(before.taskIds, now.taskIds);
  if (extend) return;
  if (added) throw refuse(`the task list now also has ${added}; pass --extend to add to the run, or ${NEW_RUN}`);
  if (before.taskIds.join("\0") !== now.taskIds.join("\0")) {
    throw refuse(`the task list is in another order; pass --extend to accept it, or ${NEW_RUN}`);
  }
}

/** Holds a launch against the run's last one, if it has had any. */
export async function checkAgainstLast(
  blobs: ReadableBlobs,
  record: RunRecord,
  { pins, tasks }: Pinned,
  extend: boolean,
): Promise<void> {
  checkSameMethod(record, pins);
  const before = (latestLaunch(record) as RefineLaunch | null)?.pins;
  if (!before) return;
  // A damaged list must not bar the launch that mends it.
  const isReadable = before.tasks !== pins.tasks && (await blobs.check(before.tasks));
  const earlier = isReadable ? await getValue(blobs, refineVocabulary.tasks, before.tasks) : tasks;
  const idsOf = (listed: PinnedTask[]) => listed.map(({ id }) => id);
  checkIdentity(record.name, { pins: before, taskIds: idsOf(earlier) }, { pins, taskIds: idsOf(tasks) }, extend);
}

/** A run keeps the version of the method that it began with, so that an upgrade pays for nothing again. */
export function methodFor(record: RunRecord): MethodId {
  const before = latestLaunch(record)?.pins.method;
  return before?.name === REFINE.name ? before : REFINE;
}
