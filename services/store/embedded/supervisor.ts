// The program that keeps one home's server running for as long as it has clients.
// It starts in the server's folder, already holding the lock, with the path of nats-server and any listener
// as its arguments.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { messageOf } from "../../base/user-error.ts";
import { ANY_PORT, LOOPBACK } from "./config.ts";
import type { Listener } from "./listener.ts";
import type { OpenListener } from "./open-listener.ts";
import { type Announcement, formatAnnouncement, STARTER_DESCRIPTOR } from "./protocol.ts";
import { MAX_RESTARTS, restartLimit } from "./restart-limit.ts";
import { FILES, keepPort, keptPassword, keptPort } from "./server-folder.ts";
import { appendToLog, type ServerProcess, startServer } from "./server-process.ts";

const [binary = "nats-server", listenerJson] = process.argv.slice(2);
const listener: Listener | undefined = listenerJson && JSON.parse(listenerJson);
const clients = new Set<Socket>();
const door = createServer({ allowHalfOpen: true }, admit);
let server: ServerProcess | undefined;
let announcement: Announcement | undefined;
let stopping = false;
let opened: OpenListener | undefined;
let port = listener ? listener.port || ANY_PORT : keptPort(".");

function admit(client: Socket): void {
  clients.add(client);
  client.on("end", () => dismiss(client)).resume();
  client.on("error", (error) => {
    appendToLog(`harness2: a client was lost (${error.message})`);
    dismiss(client);
  });
  if (announcement) client.write(formatAnnouncement(announcement));
}

/** The last client's socket stays open until this process exits, which tells it that the server has stopped. */
function dismiss(client: Socket): void {
  if (!clients.delete(client)) return;
  if (clients.size > 0) client.destroy();
  else void stop();
}

function announce(news: Announcement): void {
  announcement = news;
  for (const client of clients) client.write(formatAnnouncement(news));
}

async function stop(): Promise<void> {
  if (stopping) return;
  stopping = true;
  door.close();
  await server?.stop();
  process.exit();
}

/** Runs the server until it ends, and says why it did. */
async function serve(): Promise<{ started: boolean; reason: string }> {
  const host = listener?.host ?? LOOPBACK;
  server = startServer(binary, { host, port, secret: keptPassword("."), certificate: opened?.certificate });
  const bound = await server.ready;
  if (bound !== undefined && !stopping) {
    port = bound;
    if (opened) opened.publish(port);
    else keepPort(".", port);
    announce({ kind: "ready", port, listener: listener && { ...listener, port } });
  }
  const reason = await server.ended;
  announcement = undefined;
  return { started: bound !== undefined, reason };
}

async function supervise(): Promise<void> {
  // A relative path, since a socket's address is limited to about 100 bytes and a home's path is not.
  rmSync(FILES.socket, { force: true });
  await once(door.listen(FILES.socket), "listening");

  if (listener) opened = await (await import("./open-listener.ts")).openListener(listener);

  let last = await serve();
  if (!stopping && !listener && !last.started && last.reason.includes("Error listening on port")) {
    port = ANY_PORT;
    last = await serve();
  }
  if (!stopping && !last.started) throw new Error(last.reason);

  // From here on clients know the port, so the server comes back on that one or not at all.
  const mayRestart = restartLimit();
  while (!stopping) {
    if (!mayRestart()) throw new Error(`${last.reason}, after ${MAX_RESTARTS} restarts`);
    last = await serve();
  }
}

admit(new Socket({ fd: STARTER_DESCRIPTOR, allowHalfOpen: true }));
process.on("SIGTERM", stop).on("SIGINT", stop);
supervise().catch((error: unknown) => {
  announce({ kind: "failed", reason: messageOf(error) });
  return stop();
});
