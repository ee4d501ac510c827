import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { expecting } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { packagePath } from "../../base/package-path.ts";
import { UserError } from "../../base/user-error.ts";
import type { Listener } from "./listener.ts";
import { tryLock } from "./lock.ts";
import { parseAnnouncement, START_LIMIT_MS, STARTER_DESCRIPTOR } from "./protocol.ts";
import { restartLimit } from "./restart-limit.ts";
import { FILES } from "./server-folder.ts";

const RETRY_MS = 20;
const MAX_SOCKET_PATH_BYTES = 100;
const LEAVE_LIMIT_MS = 30_000;

/** An open socket to a supervisor whose server is ready. */
export interface SupervisorLink {
  port: number;
  listener: Listener | undefined;
  /** Settles when the socket closes: with the failure, if the supervisor gave up on its server. */
  closed: Promise<UserError | undefined>;
  leave(): Promise<void>;
}

/** Loads code while a server starts. Loading blocks, so if it came first the server would start that much later. */
export type Meanwhile = () => Promise<unknown>;

/** Joins the folder's supervisor, or starts it. One that is starting or stopping just now is waited for. */
export async function linkToSupervisor(
  folder: string,
  findBinary: () => Promise<string>,
  listener?: Listener,
  meanwhile?: Meanwhile,
): Promise<SupervisorLink> {
  const mayStart = restartLimit();
  let binary: string | undefined;
  for (let waitedMs = 0; waitedMs < START_LIMIT_MS; waitedMs += RETRY_MS) {
    let socket = await dial(folder);
    if (!socket) {
      binary ??= await findBinary();
      socket = startSupervisor(folder, listener ? [binary, JSON.stringify(listener)] : [binary]);
      if (socket && !mayStart()) {
        socket.destroy();
        throw serverFailure(folder, "its supervisor keeps ending as it starts");
      }
    }
    const [link] = socket ? await Promise.all([awaitReady(socket, folder), meanwhile?.()]) : [];
    if (link) return link;
    await sleep(RETRY_MS);
  }
  throw new UserError(
    `${join(folder, FILES.lock)} is held by a process that does not answer: end it, or use another --home`,
  );
}

/** A socket's path is limited to about 100 bytes, so a longer one is reached through a temporary link. */
async function dial(folder: string): Promise<Socket | undefined> {
  const path = join(folder, FILES.socket);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return tryConnect(path);
  const shortcut = mkdtempSync("/tmp/harness2-");
  try {
    symlinkSync(path, join(shortcut, FILES.socket));
    return await tryConnect(join(shortcut, FILES.socket));
  } finally {
    rmSync(shortcut, { recursive: true });
  }
}

async function tryConnect(path: string): Promise<Socket | undefined> {
  const socket = connect(path);
  // These two codes mean that no supervisor listens. Whatever else is wrong, the lock decides whether one may start.
  return once(socket, "connect")
    .then(() => socket, expecting("ENOENT", "ECONNREFUSED"))
    .catch(logFailure("debug", "cannot reach the supervisor"));
}

/** The supervisor inherits the lock and a socket to this process, so it never runs without a client. */
function startSupervisor(folder: string, args: string[]): Socket | undefined {
  const lock = tryLock(join(folder, FILES.lock));
  if (lock === undefined) return undefined;
  try {
    const program = packagePath("dist", "services", "store", "embedded", "supervisor.cjs");
    const supervisor = spawn(process.execPath, [program, ...args], {
      cwd: folder,
      env: {},
      detached: true,
      stdio: ["ignore", "ignore", "ignore", lock, "pipe"],
    });
    const socket = supervisor.stdio[STARTER_DESCRIPTOR] as Socket;
    supervisor.on("error", (error) => {
      logFailure("warn", "cannot start the supervisor")(error);
      socket.destroy();
    });
    supervisor.unref();
    return socket;
  } finally {
    closeSync(lock);
  }
}

/** Undefined if the socket closes with no announcement, as it does when the supervisor was already stopping. */
async function awaitReady(socket: Socket, folder: string): Promise<SupervisorLink | undefined> {
  let failure: UserError | undefined;
  const drop = (error: Error) => {
    logFailure("debug", "the link to the supervisor broke")(error);
    socket.destroy();
  };
  const closed = new Promise<UserError | undefined>((resolve) => socket.once("close", () => resolve(failure)));
  const ready = new Promise<{ port: number; listener?: Listener }>((resolve) => {
    const announcements = createInterface({ input: socket }).on("error", drop);
    announcements.on("line", (line) => {
      const announcement = parseAnnouncement(line);
      if (announcement.kind === "ready") resolve(announcement);
      else failure = serverFailure(folder, announcement.reason);
    });
  });
  socket.on("error", drop);
  socket.on("timeout", () => {
    failure = serverFailure(folder, "its supervisor does not answer");
    socket.destroy();
  });

  socket.setTimeout(2 * START_LIMIT_MS);
  const outcome = await Promise.race([ready, closed]);
  if (outcome instanceof UserError) throw outcome;
  if (outcome === undefined) return undefined;
  socket.setTimeout(0).unref();
  return {
    port: outcome.port,
    listener: outcome.listener,
    closed,
    async leave() {
      socket.ref().setTimeout(LEAVE_LIMIT_MS).end();
      await closed;
    },
  };
}

function serverFailure(folder: string, reason: string): UserError {
  const fix = reason.includes("Error listening on port")
    ? "give --listen a free port of this machine"
    : "pass --nats URL";
  return new UserError(`The embedded nats-server failed (${reason}): see ${join(folder, FILES.log)}, or ${fix}`);
}
