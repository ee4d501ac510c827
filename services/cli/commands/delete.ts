import { createInterface } from "node:readline";
import { counted } from "../../evidence/wording.ts";
import { refusal, unknown } from "../../settings/refusal.ts";
import type { Invocation } from "../invocation.ts";
import { inert, show } from "../terminal.ts";
import { dollars } from "../views/money.ts";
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
    const deleted = flags.yes || (await agrees(question));
    if (deleted) await client.delete(run);
    show(global, { run, deleted }, [`${deleted ? "Deleted" : "Kept"} ${run}.`]);
  });
}

async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw refusal("delete", "there is no terminal to ask on; pass --yes to delete the run");
  process.stderr.write(`${inert(question)} [y/N] `);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const { value: answer = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}
