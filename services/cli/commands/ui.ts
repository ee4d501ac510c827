import { aborted } from "../../base/signals.ts";
import type { ViewerOptions } from "../../client/index.ts";
import { refuseBareFolder } from "../bare-folder.ts";
import { interruption } from "../interruption.ts";
import type { Invocation } from "../invocation.ts";
import { note, show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags }: Invocation<ViewerOptions>) {
  await refuseBareFolder(global);
  return withClient(global, async (client) => {
    const { url, close } = await client.ui(flags);
    const stop = interruption("Closing the viewer.");
    const stops = flags.allowControl ? "interrupts only the runs that were resumed in it" : "stops no run";
    note(`Open this address in a browser. Ctrl-C closes the viewer, and ${stops}.`);
    show(global, { url }, [url]);
    await aborted(stop);
    await close();
  });
}
