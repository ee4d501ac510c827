import type { AgentSettings } from "../../../events/agent.ts";
import type { LaunchPins } from "../../../events/launch.ts";
import { AgentName } from "../../../events/refine/terms.ts";
import { refusal } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";

export interface Identity {
  pins: LaunchPins;
  taskIds: string[];
}

const NEW_RUN = "start another run with --run NAME";

function fieldsOf({ methodVersion, k, seed, pool, agents }: LaunchPins): [string, unknown][] {
  const ofAgent = (name: string, { kind, model }: AgentSettings): [string, unknown][] => [
    [`the ${name}'s kind`, kind],
    [`the ${name}'s model`, model],
  ];
  return [
    ["the method's version", methodVersion],
    ["k", k],
    ["the seed", seed],
    ["the pool", pool],
    ...AgentName.options.flatMap((name) => ofAgent(name, agents[name])),
  ];
}

function missingFrom(list: string[], ids: string[]): string | undefined {
  const listed = new Set(list);
  const missing = ids.filter((id) => !listed.has(id));
  return missing.length > 1 ? `${missing[0]} and ${counted(missing.length - 1, "other")}` : missing[0];
}

/** A run is one experiment, so a launch that would make it another is refused. */
export function checkIdentity(run: string, before: Identity, now: Identity, extend: boolean): void {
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
