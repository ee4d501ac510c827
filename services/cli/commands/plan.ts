import type { RunOptions } from "../../launch/settings/run-options.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { fullPlan } from "../views/plan.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags }: Invocation<RunOptions>) {
  const plan = await withClient(global, (client) => client.plan(flags));
  show(global, plan, fullPlan(plan));
}
