import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { GLOBAL_ACCOUNT, STORE_ACCOUNT } from "../access/accounts.ts";
import { ANY_PORT } from "./config.ts";

/** What lies in `<home>/server/` beside the server's own `jetstream/`. Only the holder of the lock writes there. */
export const FILES = {
  lock: "lock",
  socket: "supervisor.sock",
  config: "nats.conf",
  password: "password",
  port: "port",
  log: "server.log",
  /** What this machine's commands trust when the server speaks TLS. */
  trust: "trust.pem",
} as const;

export const OWNER_ONLY = { mode: 0o600 };

const PASSWORD_BYTES = 24;
const MAX_PORT = 65_535;

export function prepareServerFolder(home: string): string {
  const folder = resolve(home, "server");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const ignoreFile = join(home, ".gitignore");
  if (!existsSync(ignoreFile)) writeFileSync(ignoreFile, "*\n");
  return folder;
}

const streamsIn = (folder: string, account: string) => resolve(folder, "jetstream", account, "streams");

/** Whether the server's files hold messages of a stream. */
export function hasStreamOnDisk(home: string, stream: string): boolean {
  const blocks = join(streamsIn(join(home, "server"), STORE_ACCOUNT), stream, "msgs");
  const holdsMessages = (name: string) =>
    name.endsWith(".blk") && statSync(join(blocks, name), { throwIfNoEntry: false })?.size;
  return existsSync(blocks) && readdirSync(blocks).some(holdsMessages);
}

/** A home from before the roles had accounts keeps its streams outside any. The server must be stopped. */
export function moveStreamsIntoAccount(folder: string): void {
  const [from, to] = [streamsIn(folder, GLOBAL_ACCOUNT), streamsIn(folder, STORE_ACCOUNT)];
  if (!existsSync(from)) return;
  mkdirSync(to, { recursive: true, mode: 0o700 });
  for (const stream of readdirSync(from))
    if (!existsSync(join(to, stream))) renameSync(join(from, stream), join(to, stream));
}

/** The secret behind every role's password. It outlasts a supervisor, so that clients can reconnect under the next one. */
export function keptPassword(folder: string): string {
  const file = join(folder, FILES.password);
  const kept = readIfPresent(file);
  if (kept) return kept;
  const password = randomBytes(PASSWORD_BYTES).toString("hex");
  writeFileSync(file, password, OWNER_ONLY);
  return password;
}

export function keptPort(folder: string): number {
  const port = Number.parseInt(readIfPresent(join(folder, FILES.port)), 10);
  return port > 0 && port <= MAX_PORT ? port : ANY_PORT;
}

export function keepPort(folder: string, port: number): void {
  writeFileSync(join(folder, FILES.port), String(port));
}

function readIfPresent(file: string): string {
  return existsSync(file) ? readFileSync(file, "utf8").trim() : "";
}
