import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";

/** How long a process may take to save its work after SIGTERM, in tenths of a second. */
const GRACE_TENTHS = 20;
/** A tree that forks while it is being killed needs more than one sweep. */
const MAX_KILL_SWEEPS = 10;
const SYSTEM_PATH = "/usr/bin:/bin";

// A descendant can leave the process group but still inherits the mark, by which /proc finds it on Linux.
const SCRIPT = `
read -r group mark || exit 0
read -r closed
send() {
  reached=1
  kill -s "$1" -- "-$group" && reached=0
  for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do
    pid=\${file#/proc/}; pid=\${pid%/environ}
    read -r stat < "/proc/$pid/stat" || continue
    case \${stat##*) } in ?" "*" $group $group "*) continue ;; esac
    kill -s "$1" "$pid" && reached=0
  done
  return $reached
}
repeat() {
  left=$2
  while [ "$left" -gt 0 ]; do
    send "$1" || exit 0
    left=$((left - 1))
    sleep "$3"
  done
}
repeat TERM 1 0.01
repeat 0 ${GRACE_TENTHS} 0.1
repeat KILL ${MAX_KILL_SWEEPS} 0.02
`;

export interface Watcher {
  /** Goes into the environment of the process to watch. */
  mark: string;
  watch(processGroup: number): void;
  /** Resolves once the tree has ended. */
  endTree(): Promise<void>;
}

/**
 * A small shell that ends a process tree when its pipe from us closes. We close it on purpose, and the kernel closes it
 * when we are killed, so both take one path.
 */
export async function startWatcher(): Promise<Watcher> {
  const mark = randomUUID();
  const env = { PATH: process.env.PATH ? `${SYSTEM_PATH}:${process.env.PATH}` : SYSTEM_PATH };
  const shell = spawn("/bin/sh", ["-c", SCRIPT], { env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
  await once(shell, "spawn");
  const exited = once(shell, "exit");
  shell.stdin.on("error", () => {});
  return {
    mark,
    watch: (processGroup) => void shell.stdin.write(`${processGroup} ${mark}\n`),
    async endTree() {
      shell.stdin.end();
      await exited;
    },
  };
}
