import { spawn } from "node:child_process";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { messageOf } from "../../base/user-error.ts";
import { renderConfig, type ServerSettings } from "./config.ts";
import { LOCK_DESCRIPTOR, START_LIMIT_MS } from "./protocol.ts";
import { FILES, moveStreamsIntoAccount, OWNER_ONLY } from "./server-folder.ts";

const STOP_LIMIT_MS = 10_000;
const MAX_LOG_BYTES = 1024 * 1024;

/**
 * The shell becomes the server, and leaves behind a watcher on a pipe from the supervisor. A line on it dismisses
 * the watcher. If the pipe closes without one, the supervisor has died and the watcher kills the server.
 */
const TETHERED = '(read -r _ <&4 || kill -KILL $$) 2>/dev/null 3>&- & exec "$@" 4>&-';

export interface ServerProcess {
  /** The port once the server is ready; nothing if it ended first. */
  ready: Promise<number | undefined>;
  /** Why the server ended, once it has. */
  ended: Promise<string>;
  stop(): Promise<void>;
}

/** Starts a server in the current folder. It inherits the lock, so no other can start until it is really gone. */
export function startServer(binary: string, settings: ServerSettings): ServerProcess {
  moveStreamsIntoAccount(".");
  writeFileSync(FILES.config, renderConfig(settings), OWNER_ONLY);
  const child = spawn("/bin/sh", ["-c", TETHERED, "sh", binary, "--config", FILES.config], {
    stdio: ["ignore", "ignore", "pipe", LOCK_DESCRIPTOR, "pipe"],
  });
  const tether = (child.stdio[4] as Writable).on("error", (error) =>
    appendToLog(`harness2: the server's watcher has gone (${error.message})`),
  );
  child.once("exit", () => tether.end("\n"));
  const log = createInterface({ input: child.stderr as Readable }).on("line", appendToLog);
  const startTimer = setTimeout(() => child.kill("SIGKILL"), START_LIMIT_MS);

  let complaint: string | undefined;
  log.on("line", (line) => {
    complaint = /(?:\[FTL\]|^nats-server:|^sh:) (.*)/.exec(line)?.[1] ?? complaint;
  });
  const ended = new Promise<string>((resolve) => {
    child.once("close", (code, signal) => resolve(complaint ?? `it ended with ${signal ?? `code ${code}`}`));
  });
  const listening = new Promise<number>((resolve) => {
    log.on("line", (line) => {
      const port = /Listening for client connections on .*:(\d+)$/.exec(line)?.[1];
      if (port) resolve(Number(port));
    });
  });

  return {
    ready: Promise.race([listening, ended.then(() => undefined)]).finally(() => clearTimeout(startTimer)),
    ended,
    async stop() {
      child.kill("SIGINT");
      const stopTimer = setTimeout(() => child.kill("SIGKILL"), STOP_LIMIT_MS);
      await ended;
      clearTimeout(stopTimer);
    },
  };
}

let gapInLog = "";

/** A log that cannot be written is no reason to stop the server. The next line that can be tells of the gap. */
export function appendToLog(line: string): void {
  try {
    const size = statSync(FILES.log, { throwIfNoEntry: false })?.size ?? 0;
    appendFileSync(FILES.log, `${gapInLog}${line}\n`, { flag: size > MAX_LOG_BYTES ? "w" : "a" });
    gapInLog = "";
  } catch (error) {
    gapInLog = `harness2: lines are missing here (${messageOf(error)})\n`;
  }
}
