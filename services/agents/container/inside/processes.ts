import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { giveFoldersBack, lendFolders } from "./owners.ts";
import { type Command, type Exit, GRACE_MS, type RequestOf } from "./protocol.ts";
import { offer } from "./streams.ts";
import { unlessItFails } from "./unless.ts";

const LOOK_EVERY_MS = 10;
/** An entry point that is itself the service never reaches its command. */
const MAX_ENTRY_MS = 10_000;
const MAX_KILLING_MS = 5_000;
/** The command that an entry point is given. It tells descriptor 3 that it was reached, and stays. */
const IDLE = ["/bin/sh", "-c", "echo >&3; exec tail -f /dev/null"];

interface Living {
  pid: number;
  parent: number;
  session: number;
}

const started = new Map<number, Promise<Exit>>();
/** The sessions of the supervisor and of the image's own services. */
let keptSessions = new Set<number>();

function living(): Living[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) && unlessItFails(() => readFileSync(`/proc/${name}/stat`, "utf8"));
    if (!stat) return [];
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return state === "Z" ? [] : { pid: Number(name), parent: Number(parent), session: Number(session) };
  });
}

/** The members of these sessions, and all that descend from them. Every orphan descends from the first process. */
function treeOf(all: Living[], sessions: Set<number>): Set<number> {
  const tree = new Set(all.filter(({ session }) => sessions.has(session)).map(({ pid }) => pid));
  for (const ancestor of tree) {
    if (ancestor === 1 || ancestor === process.pid) continue;
    for (const { pid, parent } of all) if (parent === ancestor) tree.add(pid);
  }
  return tree;
}

/** A process that left its session cannot be traced to its command, so it ends with the last one that runs. */
function membersOf(leader: number): number[] {
  const all = living();
  if ([...started.keys()].some((other) => other !== leader)) return [...treeOf(all, new Set([leader]))];
  const kept = treeOf(all, keptSessions);
  return all.map(({ pid }) => pid).filter((pid) => !kept.has(pid));
}

/** Sends the signal until no member is left, which gives true, or the time is up. */
async function sweep(leader: number, signal: NodeJS.Signals | 0, forMs: number): Promise<boolean> {
  const deadline = performance.now() + forMs;
  do {
    const members = membersOf(leader);
    if (members.length === 0) return true;
    for (const pid of members) unlessItFails(() => process.kill(pid, signal));
    await sleep(LOOK_EVERY_MS);
  } while (performance.now() < deadline);
  return false;
}

async function launch(
  { command: [program = "", ...words], variables, cwd, user }: Command,
  stdio: SpawnOptions["stdio"],
) {
  const child = spawn(program, words, { cwd, env: variables, uid: user.uid, gid: user.gid, detached: true, stdio });
  if (child.pid === undefined) await once(child, "spawn");
  // When the memory runs out, the kernel must choose among these and spare the supervisor.
  unlessItFails(() => writeFileSync(`/proc/${child.pid}/oom_score_adj`, "1000"));
  return child as ChildProcess & { pid: number };
}

function keepRunning(): null {
  keptSessions = new Set(living().map(({ session }) => session));
  return null;
}

keepRunning();

export const processes = {
  keepRunning,

  async startServices(entry: Command): Promise<null> {
    const child = await launch({ ...entry, command: [...entry.command, ...IDLE] }, [
      "ignore",
      "ignore",
      "ignore",
      "pipe",
    ]);
    const code = await new Promise<number | null>((resolve) => {
      child.once("exit", resolve).stdio[3]?.once("data", () => resolve(0));
      setTimeout(resolve, MAX_ENTRY_MS, 0);
    });
    if (code !== 0) throw new Error(`its entry point ended with ${code === null ? "a signal" : `code ${code}`}`);
    return keepRunning();
  },

  async start(command: Command) {
    lendFolders(command.user);
    const child = await launch(command, "pipe");
    const { pid, stdin, stdout, stderr } = child;
    if (!stdin || !stdout || !stderr) throw new Error("it has no pipes");
    const exit = new Promise<Exit>((resolve) =>
      child.once("exit", (code, signal) =>
        resolve(code === null ? { kind: "killed", signal: `${signal}` } : { kind: "exited", code }),
      ),
    );
    started.set(pid, exit);
    return { process: pid, stdio: offer(stdout, stdin), stderr: offer(stderr) };
  },

  wait: ({ process: pid }: RequestOf<"wait">) => started.get(pid) ?? Promise.reject(new Error("it has been ended")),

  async end({ process: leader }: RequestOf<"end">): Promise<null> {
    const hasEnded =
      (await sweep(leader, "SIGTERM", 0)) ||
      (await sweep(leader, 0, GRACE_MS)) ||
      (await sweep(leader, "SIGKILL", MAX_KILLING_MS));
    started.delete(leader);
    if (started.size === 0) giveFoldersBack();
    if (!hasEnded) throw new Error("some of its processes could not be ended");
    return null;
  },
};
