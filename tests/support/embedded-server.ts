import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packagePath } from "../../services/base/package-path.ts";

/** The process ids of the servers that have become ready in a home, oldest first, as they logged them. */
export function serversOf(home: string): number[] {
  const log = readFileSync(join(home, "server", "server.log"), "utf8");
  return Array.from(log.matchAll(/^\[(\d+)\] .* Server is ready$/gm), ([, pid]) => Number(pid));
}

export function supervisorOf(server: number): number {
  return Number(execFileSync("ps", ["-o", "ppid=", "-p", String(server)], { encoding: "utf8" }));
}

/** A process that has died but was not yet reaped does not count. */
export function isRunning(pid: number): boolean {
  const state = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout.trim();
  return state !== "" && !state.startsWith("Z");
}

const CLIENT = `
  const { attachEmbeddedServer } = await import(process.argv[1]);
  const server = await attachEmbeddedServer({ home: process.argv[2], report: console.error });
  console.log(server.url);
  process.stdin.on("end", server.release).resume();
`;

/** A client in a process of its own. */
export async function spawnClient(home: string) {
  const attach = packagePath("dist", "services", "store", "embedded", "attach.js");
  const { PATH, HOME, HARNESS2_NATS_SERVER } = process.env;
  const child = spawn(process.execPath, ["--input-type=module", "-e", CLIENT, attach, home], {
    env: { PATH, HOME, HARNESS2_NATS_SERVER },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const { value: url } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
  return {
    url,
    async release() {
      child.stdin.end();
      await exited;
    },
    async kill() {
      child.kill("SIGKILL");
      await exited;
    },
  };
}

/**
 * For a cluster's nodes. In 2.10.27 the sender of Raft messages can start before the system account is set, and that node then
 * never joins. A busy machine loses this race often, and a single thread does not.
 */
export const NODE_VARIABLES = { GOMAXPROCS: "1" };
