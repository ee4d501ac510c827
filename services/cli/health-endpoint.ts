import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { logFailure } from "../base/logger.ts";
import { refusal } from "../base/refusal.ts";
import { messageOf } from "../base/user-error.ts";
import type { Client } from "../client/index.ts";
import { formatHostPort } from "../store/access/addresses.ts";
import { note } from "./terminal.ts";

const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

/** Undefined when the process is not well. */
async function bodyFor(path: string, client: Client): Promise<string | undefined> {
  if (path === "/metrics") return client.metrics();
  return (await client.isHealthy()) ? "ok\n" : undefined;
}

/** Answers for as long as the process lives: `/metrics`, and `/healthz` with 200 while JetStream answers and 503 otherwise. */
export async function serveHealth(address: string | undefined, client: Client): Promise<void> {
  if (address === undefined) return;
  const [, host = "127.0.0.1", port] = /^(?:\[?(.+?)\]?:)?(\d+)$/.exec(address.trim()) ?? [];
  if (!port) throw refusal("--health", "this is no address; write it as PORT or HOST:PORT");
  const server = createServer(async ({ url = "" }, response) => {
    const [path = ""] = url.split("?");
    response.setHeader("connection", "close");
    if (path !== "/healthz" && path !== "/metrics") return void response.writeHead(404).end();
    const body = await bodyFor(path, client).catch(logFailure("warn", `${path} failed`));
    response.writeHead(body === undefined ? 503 : 200, { "content-type": METRICS_TYPE }).end(body);
  });
  try {
    await once(server.listen(Number(port), host).unref(), "listening");
  } catch (error) {
    throw refusal("--health", `cannot listen on ${address} (${messageOf(error)}); choose another address`);
  }
  note(`Health: http://${formatHostPort({ host, port: (server.address() as AddressInfo).port })}/healthz`);
}
