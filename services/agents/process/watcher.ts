import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Socket } from "node:net";
import type { Environment } from "../../base/environment.ts";
import { logFailure } from "../../base/logger.ts";
import type { Exit, ProcessTree } from "../sandbox/sandbox.ts";

/** How long a process may take to save its work after SIGTERM, in tenths of a second. */
export const GRACE_TENTHS = 20;
/** A tree that forks while it is being killed needs more than one sweep. */
const MAX_KILL_SWEEPS = 10;
export const SYSTEM_PATH = "/usr/bin:/bin";

/** Starting a watcher costs as much as a short command, so this many are kept for later ones. */
const MAX_IDLE_WATCHERS = 16;

// Linux shows which members of the session still live, and finds those that left it by the mark they inherited.
// Elsewhere the tree is the process group.
const SCRIPT = `
members() {
  living=
  if [ -e /proc/self/stat ]; then
    for file in $(grep -ls -e "^[0-9]* (.*) [^Z] [0-9]* [0-9]* $leader " -e "$mark" /proc/[0-9]*/stat /proc/[0-9]*/environ); do
      folder=\${file%/*}
      case "$living " in *" \${folder#/proc/} "*) ;; *) living="$living \${folder#/proc/}" ;; esac
    done
  elif kill -s 0 -- "-$leader"; then
    living="-$leader"
  fi
}
sweep() {
  signal=$1 times=$2 pause=$3
  while [ "$times" -gt 0 ]; do
    members
    [ -n "$living" ] || return 0
    kill -s "$signal" -- $living
    times=$((times - 1))
    sleep "$pause"
  done
  return 1
}
while read -r leader mark; do
  read -r closed
  sweep TERM 1 0.01 || sweep 0 ${GRACE_TENTHS} 0.1 || { kill -s KILL -- "-$leader"; sweep KILL ${MAX_KILL_SWEEPS} 0.02; }
  echo
done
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
  const watcher = await Watcher.take();
  const mark = randomUUID();
  try {
    const [program = "", ...args] = command;
    const child = spawn(program, args, { cwd, env: { ...variables, HARNESS2_PROCESS_TREE: mark }, detached: true });
    if (child.pid === undefined) await once(child, "spawn");
    return { ...pipesOf(child), end: watcher.watch(Number(child.pid), mark) };
  } catch (error) {
    watcher.giveBack();
    throw error;
  }
}

/**
 * A small shell that ends a process tree when its wait for our next line is over. We send that line on purpose, and
 * the kernel closes the pipe when we are killed, so both take one path.
 */
class Watcher {
  static readonly #idle = new Set<Watcher>();
  readonly #shell = spawn("/bin/sh", ["-c", SCRIPT], {
    cwd: "/",
    env: { PATH: process.env.PATH ? `${SYSTEM_PATH}:${process.env.PATH}` : SYSTEM_PATH },
    detached: true,
    stdio: ["pipe", "pipe", "ignore"],
  });
  #hasEnded = false;
  #onSwept = () => {};

  static async take(): Promise<Watcher> {
    const [kept] = Watcher.#idle;
    if (!kept) return new Watcher().#started();
    Watcher.#idle.delete(kept);
    kept.#answers.ref();
    return kept;
  }

  /** Only a wait for these keeps our process alive. */
  get #answers(): Socket {
    return this.#shell.stdout as Socket;
  }

  async #started(): Promise<this> {
    await once(this.#shell, "spawn");
    this.#shell.unref();
    this.#shell.stdin.on(
      "error",
      logFailure("warn", "a process watcher ended early, so its processes may be left running"),
    );
    this.#answers.on("data", () => this.#onSwept());
    this.#answers.on("close", () => {
      this.#hasEnded = true;
      Watcher.#idle.delete(this);
      this.#onSwept();
    });
    return this;
  }

  /** Takes the id of a process that leads its own session. What it gives ends the tree, and resolves once that is done. */
  watch(leader: number, mark: string): () => Promise<void> {
    this.#shell.stdin.write(`${leader} ${mark}\n`);
    let ending: Promise<void> | undefined;
    return () => (ending ??= this.#sweep());
  }

  async #sweep(): Promise<void> {
    this.#shell.stdin.write("\n");
    if (!this.#hasEnded) await new Promise<void>((resolve) => (this.#onSwept = resolve));
    this.giveBack();
  }

  giveBack(): void {
    this.#answers.unref();
    if (this.#hasEnded || Watcher.#idle.size === MAX_IDLE_WATCHERS) this.#shell.stdin.end();
    else Watcher.#idle.add(this);
  }
}
