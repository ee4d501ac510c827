import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo, Socket } from "node:net";
import type { Environment } from "../../base/environment.ts";
import { holdsCredentials, PROXY_VARIABLES, proxyVariables } from "../../base/network/proxies.ts";
import { filteringProxy } from "../sandbox/proxy.ts";
import type { CallSite, ProcessStart, ProcessTree } from "../sandbox/sandbox.ts";
import { withOwnProgram } from "./environment.ts";
import { startWatched } from "./watcher.ts";

/** Starts a command with no sandbox. It gets the worker's proxies, through a relay where they need credentials. */
export async function startUnconfined(
  call: CallSite,
  { command: asked, variables }: ProcessStart,
): Promise<ProcessTree> {
  const command = await withOwnProgram(call, asked);
  const { environment, folders } = call;
  const start = (proxies: Environment) =>
    startWatched(command, folders.workspace, { ...variables, ...proxyVariables(proxies) });
  if (!PROXY_VARIABLES.some((name) => holdsCredentials(name, environment))) return start(environment);
  const relay = await openRelay(environment);
  try {
    const tree = await start({ ...environment, http_proxy: relay.address, https_proxy: relay.address });
    return { ...tree, end: () => tree.end().finally(relay.close) };
  } catch (error) {
    relay.close();
    throw error;
  }
}

/** Other users of the machine can reach its port, so it has a throwaway password. */
async function openRelay(environment: Environment) {
  const credentials = `harness2:${randomUUID()}`;
  const server = filteringProxy({ environment, allows: () => true, authorization: `Basic ${btoa(credentials)}` });
  const open = new Set<Socket>();
  server.on("connection", (socket) => open.add(socket.on("close", () => open.delete(socket))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    address: `http://${credentials}@127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
}
