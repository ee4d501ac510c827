import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { availableParallelism, tmpdir } from "node:os";
import type { Caps } from "../../../events/container.ts";
import { logFailure } from "../../base/logger.ts";
import { PROXY_VARIABLES } from "../../base/network/proxies.ts";
import { Excerpt } from "../process/excerpt.ts";
import { SYSTEM_PATH } from "../process/watcher.ts";
import { type Engine, lastWords, SandboxError } from "./engine.ts";
import { PASSED_OVER } from "./inside/protocol.ts";
import { Link } from "./link.ts";
import type { Outfit } from "./outfit.ts";

/** What the supervisor takes itself, and so comes on top of the caps. */
const SUPERVISOR = { memoryMb: 32, threads: 16 };
/** It needs these to start and end processes as another user, and to hand folders over. */
const SUPERVISORS_RIGHTS = ["SETUID", "SETGID", "KILL", "CHOWN", "DAC_OVERRIDE", "FOWNER"];
/** How long a container gets to end by itself, in which it gives the call's folders back. */
const LEAVING_SECONDS = 5;
/** How long after its stdin has closed the engine may take to exit, before the warden is set off. */
const WARDEN_DELAY_MS = 1_000;
const STDERR_KEPT = { headChars: 0, tailChars: 4_000 };

// A container ends and is removed when its stdin closes. This is for one whose supervisor the agent has stopped, or whose
// engine was killed. It acts unless it is told "gone", so also when the worker is killed.
const WARDEN = `read -r state; [ "$state" = gone ] || { sleep ${LEAVING_SECONDS}; "$1" rm --force --volumes "$2"; }`;

export interface ContainerPlan {
  image: string;
  outfit: Outfit;
  caps: Caps;
  /** A task may install packages and switch users, so it keeps the rights that its engine gives a container. */
  keepsRights: boolean;
}

export interface RunningContainer {
  link: Link;
  /** Resolves when it is gone. */
  remove(): Promise<void>;
}

function capFlags({ memoryMb, cpus, processes }: Caps): string[] {
  const memory = memoryMb && `${Math.ceil(memoryMb) + SUPERVISOR.memoryMb}m`;
  return [
    ...(memory ? ["--memory", memory, "--memory-swap", memory] : []),
    // Docker refuses more than the machine has.
    ...(cpus ? ["--cpus", String(Math.min(cpus, availableParallelism()))] : []),
    ...(processes ? ["--pids-limit", String(processes + SUPERVISOR.threads)] : []),
  ];
}

function runArguments(name: string, { image, outfit, caps, keepsRights }: ContainerPlan): string[] {
  const fewRights = ["--cap-drop", "ALL", ...SUPERVISORS_RIGHTS.flatMap((right) => ["--cap-add", right])];
  return [
    ...["run", "--rm", "--interactive", "--name", name, "--label", "harness2=attempt", "--pull", "never"],
    ...["--network", "none", "--log-driver", "none", "--stop-timeout", "0", "--no-healthcheck"],
    ...["--user", "0", "--workdir", "/", "--security-opt", "label=disable"],
    ...(keepsRights ? ["--cap-drop", "MKNOD"] : [...fewRights, "--security-opt", "no-new-privileges"]),
    ...capFlags(caps),
    // Docker's own settings may name a proxy with its password. An image's options for Node are not meant for ours.
    ...[...PROXY_VARIABLES, "NODE_OPTIONS", "LD_PRELOAD"].flatMap((variable) => ["--env", `${variable}=`]),
    ...outfit.mounts.flatMap(({ source, target, isWritable }) => [
      "--volume",
      `${source}:${target}${isWritable ? "" : ":ro"}`,
    ]),
    // The shell stays as the first process, and reaps orphans.
    ...["--entrypoint", "/bin/sh", image, "-c", '"$@"; exit', "sh", ...outfit.command],
  ];
}

/** One command of the engine makes the container, talks to it and removes it. */
export function startContainer({ program, variables }: Engine, plan: ContainerPlan): RunningContainer {
  const name = `harness2-${randomUUID()}`;
  // Podman leaves a file named "oom" in its working folder when a container runs out of memory.
  const run = spawn(program, runArguments(name, plan), { cwd: tmpdir(), env: variables, detached: true });
  const warden = spawn("/bin/sh", ["-c", WARDEN, "sh", program, name], {
    env: { ...variables, PATH: `${variables.PATH ?? ""}:${SYSTEM_PATH}` },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  for (const pipe of [warden.stdin, run.stdin]) pipe.on("error", logFailure("debug", "a container's pipe broke"));
  const said = new Excerpt(STDERR_KEPT);
  run.stderr.setEncoding("utf8").on("data", (text: string) => said.add(text));
  const exitOf = (child: typeof warden | typeof run) =>
    new Promise<unknown>((resolve) => child.once("close", resolve).once("error", resolve));
  const [exited, swept] = [exitOf(run), exitOf(warden)];
  exited.then((code) => warden.stdin.end(code === 0 ? "gone\n" : ""));
  run.stdin.once("close", () => setTimeout(() => warden.stdin.end(), WARDEN_DELAY_MS).unref());
  const ended = exited.then((code) => {
    const causes = said.text.split("\n").filter((line) => line.trim() && !line.startsWith(PASSED_OVER));
    const reason = causes.length > 0 ? lastWords(causes.join("\n")) : `exit code ${code}`;
    throw new SandboxError(`the container has ended (${reason})`);
  });
  ended.catch((error) => logFailure("debug", "a container ended", { name, said: said.text })(error));
  const link = new Link({ readable: run.stdout, writable: run.stdin }, ended);
  return {
    link,
    async remove() {
      link.close();
      run.stdin.destroy();
      if ((await exited) !== 0) await swept;
    },
  };
}
