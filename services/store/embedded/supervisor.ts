// The program that keeps one home's server running for as long as it has clients.
// It starts in the server's folder, already holding the lock, with the path of nats-server as its argument.
import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { messageOf } from "../../user-error.ts";
import { ANY_PORT } from "./config.ts";
import { formatNotice, type Notice, STARTER_DESCRIPTOR } from "./protocol.ts";
import { MAX_RESTARTS, restartLimit } from "./restart-limit.ts";
import { FILES, keepPort, keptPassword, keptPort } from "./server-folder.ts";
import { type ServerProcess, startServer } from "./server-process.ts";

const [binary = "nats-server"] = process.argv.slice(2);
const clients = new Set<Socket>();
const listener = createServer({ allowHalfOpen: true }, admit);
let server: ServerProcess | undefined;
let notice: Notice | undefined;
let stopping = false;

function admit(client: Socket): void {
  clients.add(client);
  const leave = () => dismiss(client);
  client.on("end", leave).on("error", leave).resume();
  if (notice) client.write(formatNotice(notice));
}

/** The last client's socket stays open until this process exits, which tells it that the server has stopped. */
function dismiss(client: Socket): void {
  if (!clients.delete(client)) return;
  if (clients.size > 0) client.destroy();
  else void stop();
}

function announce(news: Notice): void {
  notice = news;
  for (const client of clients) client.write(formatNotice(news));
}

async function stop(): Promise<void> {
  if (stopping) return;
  stopping = true;
  listener.close();
  await server?.stop();
  process.exit();
}

/** Runs the server until it ends, and says why it did. */
async function serve(port: number): Promise<{ started: boolean; reason: string }> {
  server = startServer(binary, { port, password: keptPassword(".") });
  const bound = await server.ready;
  if (bound !== undefined && !stopping) {
    keepPort(".", bound);
    announce({ kind: "ready", port: bound });
  }
  const reason = await server.ended;
  notice = undefined;
  return { started: bound !== undefined, reason };
}

async function supervise(): Promise<void> {
  // A relative path, since a socket's address is limited to about 100 bytes and a home's path is not.
  rmSync(FILES.socket, { force: true });
  await once(listener.listen(FILES.socket), "listening");

  let last = await serve(keptPort("."));
  if (!stopping && !last.started && last.reason.includes("Error listening on port")) last = await serve(ANY_PORT);
  if (!stopping && !last.started) throw new Error(last.reason);

  // From here on clients know the port, so the server comes back on that one or not at all.
  const mayRestart = restartLimit();
  while (!stopping) {
    if (!mayRestart()) throw new Error(`${last.reason}, after ${MAX_RESTARTS} restarts`);
    last = await serve(keptPort("."));
  }
}

admit(new Socket({ fd: STARTER_DESCRIPTOR, allowHalfOpen: true }));
process.on("SIGTERM", stop).on("SIGINT", stop);
try {
  await supervise();
} catch (error) {
  announce({ kind: "failed", reason: messageOf(error) });
  await stop();
}
