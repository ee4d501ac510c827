import type { MineOptions } from "../../client/index.ts";
import { openDisplay } from "../display.ts";
import { EXIT, exitCodeFor } from "../exit-codes.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { droppedLine, keptLine, miningLines, miningProgressLine } from "../views/mining.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags, operands: [file] }: Invocation<MineOptions>) {
  const display = await openDisplay();
  const mining = await withClient(global, (client) =>
    client.mine(
      { ...flags, file },
      {
        signal: interruption("Stopping; the tasks so far are kept."),
        onProgress: (progress) => display.update([miningProgressLine(progress)]),
        onKept: (task) => note(keptLine(task)),
        onDropped: (commit) => note(droppedLine(commit)),
      },
    ),
  ).finally(() => display.close());
  show(global, mining, miningLines(mining, Boolean(flags.describe)));
  return mining.status === "done" && mining.kept.length === 0 ? EXIT.badInput : exitCodeFor(mining.status, true);
}
