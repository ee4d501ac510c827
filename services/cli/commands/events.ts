import { oneLine } from "../../base/wording.ts";
import type { EventQuery, LogEvent } from "../../client/index.ts";
import { eventText } from "../../outputs/event-text.ts";
import { refuseBareFolder } from "../bare-folder.ts";
import { EXIT } from "../exit-codes.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { jsonText, printNext } from "../terminal.ts";
import { withClient } from "../with-client.ts";

const MAX_TEXT_CHARS = 240;

function readable(event: LogEvent): string {
  const { seq, time, task, type } = event;
  return [String(seq).padStart(8), time, type.padEnd(17), task ?? "-", oneLine(eventText(event), MAX_TEXT_CHARS)].join(
    "  ",
  );
}

export async function main({ global, flags }: Invocation<Omit<EventQuery, "follow"> & { follow?: boolean }>) {
  if (flags.follow) await refuseBareFolder(global);
  return withClient(global, async (client) => {
    const follow = flags.follow ? interruption("Stopping.") : undefined;
    for await (const event of client.events({ ...flags, follow })) {
      if (!(await printNext(global.json ? jsonText(event) : readable(event)))) break;
    }
    return follow?.aborted ? EXIT.interrupted : EXIT.ok;
  });
}
