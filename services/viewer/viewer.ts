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
import { tokenOf } from "./guard.ts";
import { type StoreSource, WatchedRuns } from "./watched-runs.ts";

const HOST = "127.0.0.1";
const DEFAULT_PORT = 7420;

const ViewerFlags = z.object({ port: wholeNumber(0, 65_535) }).partial();

/** Port 0 takes any free one. */
export type ViewerOptions = z.input<typeof ViewerFlags>;

export interface Viewer {
  /** It holds the token. */
  url: string;
  close(): Promise<void>;
}

export async function startViewer(
  { home, run }: Location,
  store: StoreSource,
  options: ViewerOptions,
): Promise<Viewer> {
  const { port = DEFAULT_PORT } = parseFlags(ViewerFlags, options);
  // A wrong address or wrong credentials are told now, in the terminal.
  await store();
  const token = await tokenOf(home);
  const app = await viewerApp(new WatchedRuns(store), token);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    const cause = code === "EADDRINUSE" ? "is in use" : `cannot be opened (${code})`;
    throw refusal("--port", `${port} ${cause}; choose another, or 0 for any that is free`);
  });
  const path = run === undefined ? "/" : `/runs/${encodeURIComponent(run)}`;
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}${path}?token=${token}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}
