import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { explanationLines } from "../views/explanation.ts";
import { withClient } from "../with-client.ts";

export function main({ global, operands: [task = ""] }: Invocation) {
  return withClient(global, async (client) => {
    const explanation = await client.explain(task);
    show(global, explanation, explanationLines(explanation));
  });
}
