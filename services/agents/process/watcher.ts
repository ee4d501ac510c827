import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Environment } from "../../base/environment.ts";
import { logFailure } from "../../base/logger.ts";
import type { Exit, ProcessTree } from "../sandbox/sandbox.ts";

/** How long a process may take to save its work after SIGTERM, in tenths of a second. */
export const GRACE_TENTHS = 20;
/** A tree that forks while it is being killed needs more than one sweep. */
const MAX_KILL_SWEEPS = 10;
export const SYSTEM_PATH = "/usr/bin:/bin";

// Linux shows which members of the session still live, and finds those that left it by the mark they inherited.
// Elsewhere the tree is the process group.
const SCRIPT = `
read -r leader mark || exit 0
read -r closed
members() {
  if [ -e /proc/self/stat ]; then
    {
      grep -ls ") [^Z] [0-9]* [0-9]* $leader " /proc/[0-9]*/stat
      grep -lsF "$mark" /proc/[0-9]*/environ
    } | cut -d/ -f3 | sort -u
  elif kill -s 0 -- "-$leader"; then
    echo "-$leader"
  fi
}
sweep() {
  signal=$1 times=$2 pause=$3
  while [ "$times" -gt 0 ]; do
    living=$(members)
    [ -n "$living" ] || return 0
    kill -s "$signal" -- $living
    times=$((times - 1))
    sleep "$pause"
  done
  return 1
}
sweep TERM 1 0.01 || sweep 0 ${GRACE_TENTHS} 0.1 || { kill -s KILL -- "-$leader"; sweep KILL ${MAX_KILL_SWEEPS} 0.02; }
`;

export function pipesOf(child: ChildProcessWithoutNullStreams): Omit<ProcessTree, "end"> {
  const exited = new Promise<Exit>((resolve) =>
    child.once("exit", (code, by) =>
      resolve(code === null ? { kind: "killed", signal: `${by}` } : { kind: "exited", code }),
    ),
  );
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, exited };
}

/** Starts a command with no sandbox, in a session of its own. */
export async function startWatched(command: string[], cwd: string, variables: Environment): Promise<ProcessTree> {
  const watcher = await startWatcher();
  try {
    const [program = "", ...args] = command;
    const child = spawn(program, args, {
      cwd,
      env: { ...variables, HARNESS2_PROCESS_TREE: watcher.mark },
      detached: true,
    });
    if (child.pid === undefined) await once(child, "spawn");
    else watcher.watch(child.pid);
    return { ...pipesOf(child), end: watcher.endTree };
  } catch (error) {
    await watcher.endTree();
    throw error;
  }
}

interface Watcher {
  /** Goes into the environment of the process to watch. */
  mark: string;
  /** Takes the id of a process that leads its own session. */
  watch(leader: number): void;
  /** Resolves once the tree has ended. */
  endTree(): Promise<void>;
}

/**
 * A small shell that ends a process tree when its pipe from us closes. We close it on purpose, and the kernel closes it
 * when we are killed, so both take one path.
 */
async function startWatcher(): Promise<Watcher> {
  const mark = randomUUID();
  const env = { PATH: process.env.PATH ? `${SYSTEM_PATH}:${process.env.PATH}` : SYSTEM_PATH };
  const shell = spawn("/bin/sh", ["-c", SCRIPT], { env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  await once(shell, "spawn");
  const exited = once(shell, "exit");
  shell.stdin.on("error", logFailure("warn", "a process watcher ended early, so its processes may be left running"));
  return {
    mark,
    watch: (leader) => void shell.stdin.write(`${leader} ${mark}\n`),
    async endTree() {
      shell.stdin.end();
      await exited;
    },
  };
}
