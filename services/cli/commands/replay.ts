import type { ReplayOptions } from "../../client/index.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { summaryLines } from "../views/summary.ts";
import { withClient } from "../with-client.ts";

export function main({ global, flags }: Invocation<ReplayOptions>) {
  return withClient(global, async (client) => {
    const replay = await client.replay(flags);
    show(global, replay, summaryLines(replay, replay.results));
  });
}
