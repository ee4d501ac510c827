import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { logFailure } from "../base/logger.ts";
import { refusal } from "../base/refusal.ts";
import { messageOf } from "../base/user-error.ts";
import type { Client } from "../client/index.ts";
import { note } from "./terminal.ts";

/** Answers `GET /healthz` for as long as the process lives: 200 while JetStream answers, and 503 otherwise. */
export async function serveHealth(address: string | undefined, client: Client): Promise<void> {
  if (address === undefined) return;
  const [, host = "127.0.0.1", port] = /^(?:\[?(.+?)\]?:)?(\d+)$/.exec(address.trim()) ?? [];
  if (!port) throw refusal("--health", "this is no address; write it as PORT or HOST:PORT");
  const server = createServer(async ({ url }, response) => {
    const healthy =
      url === "/healthz" && (await client.isHealthy().catch(logFailure("warn", "the health check failed")));
    response.writeHead(healthy ? 200 : url === "/healthz" ? 503 : 404, { connection: "close" });
    response.end(healthy ? "ok\n" : "");
  });
  try {
    await once(server.listen(Number(port), host).unref(), "listening");
  } catch (error) {
    throw refusal("--health", `cannot listen on ${address} (${messageOf(error)}); choose another address`);
  }
  note(`Health: http://${host}:${(server.address() as AddressInfo).port}/healthz`);
}
