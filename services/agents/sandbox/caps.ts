import { randomUUID } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Caps } from "../../../events/container.ts";
import { SYSTEM_PATH } from "../process/watcher.ts";
import { whyWrapperFails } from "./wrapper-trial.ts";

const GROUPS = "/sys/fs/cgroup";
const CPU_PERIOD_MICROSECONDS = 100_000;
/** Bubblewrap, its first process and their helpers. */
const OWN_PROCESSES = 12;
const TRIED: Caps = { memoryMb: 256, cpus: 1, processes: 64 };

// Takes "FILE VALUE" pairs up to "--", joins the groups of those files, and becomes the command. A helper that stays outside
// removes the groups, also after the worker was killed. Only the first file of a group must exist: swap may be off.
const JOIN_GROUPS = `
h2_path=$PATH PATH=${SYSTEM_PATH}
(
  while kill -0 $$; do sleep 0.2; done
  while [ "$1" != -- ]; do
    for try in 1 2 3 4 5; do [ ! -d "\${1%/*}" ] || rmdir "\${1%/*}" || sleep 1; done
    shift 2
  done
) </dev/null >/dev/null 2>&1 3<&- 4<&- 5<&- &
while [ "$1" != -- ]; do
  if [ ! -d "\${1%/*}" ]; then mkdir "\${1%/*}" && echo $$ >"\${1%/*}/cgroup.procs" && echo "$2" >"$1" || exit 126
  elif [ -e "$1" ]; then echo "$2" >"$1" || exit 126; fi
  shift 2
done
shift
PATH=$h2_path
exec "$@"
`;

/** With version 1 of control groups, root may make one below its own for each resource. */
function inOwnGroups({ memoryMb, cpus, processes }: Caps): string[] {
  const own = readFileSync("/proc/self/cgroup", "utf8");
  const name = `harness2-${randomUUID()}`;
  function limit(file: string, value: number | undefined): string[] {
    const [resource = ""] = file.split(".");
    const parent = new RegExp(`^\\d+:(?:.*,)?${resource}(?:,.*)?:(.*)$`, "m").exec(own)?.[1] ?? "/";
    return value ? [join(GROUPS, resource, parent, name, file), String(Math.ceil(value))] : [];
  }
  const bytes = memoryMb && memoryMb * 2 ** 20;
  const limits = [
    ...limit("memory.limit_in_bytes", bytes),
    ...limit("memory.memsw.limit_in_bytes", bytes),
    ...limit("pids.max", processes && processes + OWN_PROCESSES),
    ...limit("cpu.cfs_quota_us", cpus && cpus * CPU_PERIOD_MICROSECONDS),
  ];
  return ["/bin/sh", "-c", JOIN_GROUPS, "caps", ...limits, "--"];
}

/** Version 2 belongs to systemd, which makes a scope and then becomes the command. */
function inScope({ memoryMb, cpus, processes }: Caps, flags: string[]): string[] {
  const uid = process.getuid?.() ?? 0;
  const properties = [
    ...(memoryMb ? [`MemoryMax=${Math.ceil(memoryMb)}M`, "MemorySwapMax=0"] : []),
    ...(processes ? [`TasksMax=${processes + OWN_PROCESSES}`] : []),
    ...(cpus ? [`CPUQuota=${Math.ceil(cpus * 100)}%`] : []),
  ];
  return [
    ...["/usr/bin/env", `XDG_RUNTIME_DIR=/run/user/${uid}`, "/usr/bin/systemd-run", ...(uid === 0 ? [] : ["--user"])],
    ...["--scope", "--quiet", "--collect", ...flags, ...properties.map((property) => `--property=${property}`), "--"],
    ...["/usr/bin/env", "-u", "XDG_RUNTIME_DIR"],
  ];
}

type Way = (caps: Caps) => string[];

/** A new systemd expands variables in the command unless it is told not to, and an old one refuses to be told. */
const SCOPES: Way[] = [["--expand-environment=no"], []].map((flags) => (caps) => inScope(caps, flags));

async function findWay(): Promise<{ way?: Way; fault?: string | undefined }> {
  let fault: string | undefined;
  for (const way of existsSync(join(GROUPS, "cgroup.controllers")) ? SCOPES : [inOwnGroups]) {
    fault = await whyWrapperFails(way(TRIED));
    if (!fault) return { way };
  }
  return { fault };
}

let found: ReturnType<typeof findWay> | undefined;

function capping(): ReturnType<typeof findWay> {
  found ??= findWay();
  return found;
}

/** Why this machine cannot cap bubblewrap. Undefined when it can. */
export async function whyUncapped(): Promise<string | undefined> {
  return (await capping()).fault;
}

export async function withinCaps(command: string[], caps: Caps | undefined): Promise<string[]> {
  return [...((caps && (await capping()).way?.(caps)) ?? []), ...command];
}
