import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { logFailure } from "../../base/logger.ts";
import { withoutCredentials } from "../../base/network/proxies.ts";
import { FolderLender } from "../attempt-folders.ts";
import { timerMs } from "../ending.ts";
import { SYSTEM_PATH } from "../process/watcher.ts";
import { type Engine, SandboxError } from "./engine.ts";

const LAST_LINES = 8;
/** A failure's message is cut at 1,000, and the end matters most. */
const SHOWN_CHARS = 700;
/** How long Podman gets to reach a step that can be failed. */
const PODMAN_STOP_SECONDS = 15;

// Runs the engine until our pipe closes, so also until the worker is killed. Docker cancels a build on SIGTERM. Podman
// would leave the step running and its half-built container stored, and clears both away only when a step fails. So the
// step is killed: it is the descendant that is the first process of a namespace.
const SCRIPT = `
log=$1 patience=$2; shift 2
exec 3<&0
"$@" </dev/null >"$log" 2>&1 3<&- &
engine=$!
steps_of() {
  for child in $(grep -ls "^PPid:.$1$" /proc/[0-9]*/status | cut -d/ -f3); do
    if grep -qs "^NSpid:.*[0-9][^0-9]1$" /proc/$child/status; then echo $child; else steps_of $child; fi
  done
}
{
  read -r closed <&3
  while [ $((patience -= 1)) -ge 0 ]; do kill -s KILL $(steps_of $engine); sleep 1; done
  kill -s TERM $engine
} &
wait $engine
code=$?
kill $!
exit $code
`;

export interface Errand {
  /** What it is, for a message. */
  what: string;
  seconds: number;
  /** Fills an empty folder, and gives the engine's arguments. */
  prepare(folder: string): Promise<string[]>;
}

/** Builds or pulls an image. One that fails or is stopped leaves nothing half-made. */
export async function makeImage(
  engine: Engine,
  { what, seconds, prepare }: Errand,
  signal: AbortSignal,
): Promise<void> {
  const lender = new FolderLender();
  try {
    const log = join(lender.take(), "log");
    const words = await prepare(lender.take());
    signal.throwIfAborted();
    const patience = engine.name.includes("podman") && words[0] === "build" ? PODMAN_STOP_SECONDS : 0;
    const PATH = `${engine.variables.PATH ?? ""}:${SYSTEM_PATH}`;
    const shell = spawn("/bin/sh", ["-c", SCRIPT, "sh", log, String(patience), engine.program, ...words], {
      // Podman would keep an image of each step that passed.
      env: { ...engine.variables, ...engine.proxies, PATH, BUILDAH_LAYERS: "false" },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    const late = AbortSignal.timeout(timerMs(seconds));
    const stop = () => shell.stdin.end();
    shell.stdin.on("error", logFailure("debug", "a build ended before it was stopped"));
    for (const each of [signal, late]) each.addEventListener("abort", stop);
    const [code] = await once(shell, "exit");
    if (code === 0) return;
    if (late.aborted) throw new SandboxError(`${what} did not end within ${seconds} s`);
    const lines = withoutCredentials(await readFile(log, "utf8"))
      .trim()
      .split("\n");
    throw new SandboxError(
      `${what} failed; its last lines:\n${lines.slice(-LAST_LINES).join("\n").slice(-SHOWN_CHARS)}`,
    );
  } finally {
    await lender.close();
  }
}
