import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import type { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import type { Environment } from "../../base/environment.ts";
import { hasCode } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { isWithin } from "../../base/paths.ts";
import { findProgram, withOwnProgram } from "../process/environment.ts";
import { readerInstallation } from "../process/reader-command.ts";
import { GRACE_TENTHS, pipesOf, SYSTEM_PATH } from "../process/watcher.ts";
import { installedToolkit } from "../toolkit/toolkits.ts";
import { withinCaps } from "./caps.ts";
import { withoutInherited } from "./descriptors.ts";
import { installationOf } from "./installation.ts";
import { overfills } from "./memory-folders.ts";
import { networkOf } from "./network.ts";
import { openerOf, serveDoors } from "./opener.ts";
import { mountSource, privatePaths } from "./private-paths.ts";
import type { CallSite, ProcessStart, ProcessTree } from "./sandbox.ts";
import { callView, readOnlyView, systemPaths } from "./view.ts";

export const ISOLATION = [
  ...["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--as-pid-1"],
  ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
];

/** A harness's scripts are written for these, so they are shown wherever they are installed. */
const SCRIPT_INTERPRETERS = ["node", "python3"];

// The first process of the namespace: when it ends, the kernel ends all the others. The worker asks for the end by
// closing descriptor 3, and 5 is its channel to the network's opener. The command runs in the foreground, because a
// shell makes background jobs deaf to SIGINT.
const INIT = `
if [ -n "$1" ]; then /usr/bin/env -i NODE_CHANNEL_FD=5 "$1" -e "$2" "$3" </dev/null || exit 126; fi
shift 3
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
exec 5>&2 2>/dev/null
h2_asked=
trap h2_asked=yes USR1
{ read -r closed <&3; kill -s USR1 1; kill -s TERM -- -1; } >/dev/null 5>&- &
(exec "$@" 2>&5 3<&- 5>&-)
code=$?
[ -n "$h2_asked" ] || { kill -s KILL $!; wait $!; kill -s TERM -- -1; }
PATH=${SYSTEM_PATH}:$PATH
while kill -s 0 -- -1 && [ $((h2_waits += 1)) -le ${GRACE_TENTHS * 5} ]; do sleep 0.02; done
exit $code
`;

export function findBubblewrap(environment: Environment): Promise<string | undefined> {
  return findProgram("bwrap", { PATH: `${environment.PATH ?? ""}:${SYSTEM_PATH}` });
}

async function fileView(call: CallSite, programs: string[], variables: Environment): Promise<string[]> {
  const secluded = privatePaths(call.environment);
  const installed = await Promise.all(programs.map((program) => installationOf(program, variables, secluded)));
  const mounts = (call.settings.mounts ?? []).map((mount) => mountSource(mount, call.environment));
  const toolkit = installedToolkit(call.settings, call.environment) ?? [];
  const own = Object.values(call.folders);
  const shown = [...systemPaths(), ...installed.flat(), ...readerInstallation(), ...mounts].concat(toolkit);
  const outside = shown.filter((path) => !own.some((folder) => isWithin(path, folder)));
  return [...readOnlyView(outside, secluded), ...callView(call, secluded)];
}

/** Starts a command in namespaces of its own. Throws when it cannot: it never runs without them. */
export async function startInBubblewrap(
  call: CallSite,
  { command: asked, variables, ports }: ProcessStart,
): Promise<ProcessTree> {
  const command = await withOwnProgram(call, asked);
  const { workspace, home, tmp } = call.folders;
  const [name = ""] = command;
  const bubblewrap = await findBubblewrap(call.environment);
  if (!bubblewrap) throw new Error("the sandbox needs bubblewrap, which is not installed");
  const program = await findProgram(name.includes("/") ? resolve(workspace, name) : name, variables);
  if (!program) throw new Error("it was not found or is not executable");
  const network = networkOf(call.settings.allowHosts ?? [], ports, call.environment);
  // The sandbox shows a program's interpreter, so a program that the agent wrote could reveal any path by its #! line.
  const isAgents = [workspace, home, tmp].some((folder) => isWithin(program, folder));
  const interpreters = await Promise.all(SCRIPT_INTERPRETERS.map((name) => findProgram(name, variables)));
  const programs = [...(isAgents ? [] : [program]), process.execPath, ...interpreters.flatMap((path) => path ?? [])];
  const view = await fileView(call, programs, variables);
  const hasDoors = network.doors.length > 0;
  const opener = hasDoors ? [process.execPath, ...openerOf(network.doors)] : ["", "", ""];
  const init = ["/bin/sh", "-c", INIT, "sandbox", ...opener, ...command];
  const confined = [bubblewrap, ...ISOLATION, ...view, "--chdir", workspace, "--info-fd", "4", "--", ...init];
  const [first = "", ...words] = await withinCaps(confined, call.settings.caps);
  const child = spawn(first, words, {
    env: { ...variables, ...network.variables },
    detached: true,
    stdio: withoutInherited(["pipe", "pipe", "pipe", "pipe", "pipe", hasDoors ? "ipc" : "ignore"]),
  }) as ChildProcessWithoutNullStreams;
  if (child.pid === undefined) await once(child, "spawn");
  if (hasDoors) serveDoors(network.doors, child);
  return treeOf(child);
}

function treeOf(child: ChildProcessWithoutNullStreams): ProcessTree {
  const control = (child.stdio[3] as Writable).on("error", logFailure("debug", "a sandbox's control pipe broke"));
  const info = text(child.stdio[4] as Readable).catch(logFailure("debug", "bubblewrap did not name its first process"));
  const firstProcess = info.then((json = "") => /"child-pid": *(\d+)/.exec(json)?.[1]);
  const ending = new AbortController();
  const exited = new Promise((done) => child.once("exit", done));

  /** Bubblewrap outlives its first process, so its exit then means that the namespace is empty. */
  async function kill(): Promise<void> {
    const first = await firstProcess;
    try {
      process.kill(Number(first ?? child.pid), "SIGKILL");
    } catch (error) {
      const hasEnded = hasCode(error, "ESRCH");
      if (!hasEnded) logFailure("warn", "cannot kill a sandbox")(error);
    }
  }

  return {
    ...pipesOf(child),
    overfilled: firstProcess.then((first) => first !== undefined && overfills(first, ending.signal)),
    async end() {
      ending.abort();
      control.destroy();
      const grace = setTimeout(kill, GRACE_TENTHS * 100);
      await exited;
      clearTimeout(grace);
    },
  };
}
