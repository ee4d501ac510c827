import { flagOf } from "../../base/parsing/flag-name.ts";
import { refusal } from "../../base/refusal.ts";
import type { RunOptions } from "../../launch/settings/run-options.ts";
import { type Flags, LEARN_PLAN_FLAGS, PLAN_FLAGS } from "../flags.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { fullPlan } from "../views/plan.ts";
import { withClient } from "../with-client.ts";

/** The first flag given that only the other kind of plan takes. */
function strayAmong(given: object, own: Flags, other: Flags): string | undefined {
  const isIn = (flags: Flags, flag: string) => Object.keys(flags).some((usage) => usage.split(" ")[0] === flag);
  return Object.keys(given)
    .map(flagOf)
    .find((flag) => isIn(other, flag) && !isIn(own, flag));
}

export async function main({
  operands,
  global,
  flags: { learn, ...flags },
}: Invocation<RunOptions & { learn?: boolean }>) {
  const stray = learn
    ? strayAmong(flags, LEARN_PLAN_FLAGS, PLAN_FLAGS)
    : strayAmong(flags, PLAN_FLAGS, LEARN_PLAN_FLAGS);
  if (stray) throw refusal(stray, learn ? "is no flag of learn; leave it out" : "is a flag of learn; add --learn");
  if (learn) return (await import("./learn.ts")).main({ operands, global, flags: { ...flags, dryRun: true } });
  const plan = await withClient(global, (client) => client.plan(flags));
  show(global, plan, fullPlan(plan));
}
