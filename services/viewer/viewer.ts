import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { z } from "zod";
import { wholeNumber } from "../base/parsing/fields.ts";
import { refusal } from "../base/refusal.ts";
import type { Location } from "../launch/settings/location.ts";
import { parseFlags } from "../launch/settings/run-options.ts";
import { viewerApp } from "./app.ts";
import type { Controls } from "./controls.ts";
import { tokenOf } from "./guard.ts";
import { type StoreSource, WatchedRuns } from "./watched-runs.ts";

const HOST = "127.0.0.1";
const DEFAULT_PORT = 7420;

const ViewerFlags = z.object({ port: wholeNumber(0, 65_535), allowControl: z.boolean() }).partial();

/** Port 0 takes any free one. With `allowControl` a page can pause, resume and cancel a run, and retire a lesson. */
export type ViewerOptions = z.input<typeof ViewerFlags>;

export interface Viewer {
  /** It holds the token. */
  url: string;
  /** It also interrupts any run that was resumed from a page. */
  close(): Promise<void>;
}

export async function startViewer(
  { home, run }: Location,
  store: StoreSource,
  options: ViewerOptions,
  loadControls: () => Promise<Controls>,
): Promise<Viewer> {
  const { port = DEFAULT_PORT, allowControl } = parseFlags(ViewerFlags, options);
  // A wrong address or wrong credentials are told now, in the terminal.
  await store();
  const token = await tokenOf(home);
  const controls = allowControl ? await loadControls() : undefined;
  const app = await viewerApp(new WatchedRuns(store), token, controls);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${code})`;
    throw refusal("--port", `${port} ${cause}; choose another, or 0 for any that is free`);
  });
  const path = run === undefined ? "/" : `/runs/${encodeURIComponent(run)}`;
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${path}?token=${token}`,
    async close() {
      await new Promise((resolve) => server.close(resolve).closeAllConnections());
      await controls?.close();
    },
  };
}
