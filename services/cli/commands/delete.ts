import { dollars } from "../../base/money.ts";
import { refusal, unknown } from "../../base/refusal.ts";
import { counted } from "../../base/wording.ts";
import { agrees } from "../agreement.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags, operands: [typed = ""] }: Invocation<{ yes?: boolean }>) {
  const run = typed.normalize();
  return withClient(global, async (client) => {
    const runs = await client.runs();
    const found = runs.find((listed) => listed.run === run);
    if (!found) {
      const names = runs.map((listed) => listed.run);
      throw refusal("delete", names.length > 0 ? unknown("run", run, names) : "there are no runs here; check --home");
    }
    const question = `Delete ${run} (${counted(found.tasks, "task")}, ${dollars(found.usd)}) with its log and results?`;
    const deleted = flags.yes || (await agrees("delete", question, "delete the run"));
    if (deleted) await client.delete(run);
    show(global, { run, deleted }, [`${deleted ? "Deleted" : "Kept"} ${run}.`]);
  });
}
