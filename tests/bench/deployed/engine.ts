// A Podman service with a store, a network namespace and mounts of its own. So the trial cannot touch a real
// deployment's volumes, which have the same names, or the machine's firewall, and nothing in it reaches the internet.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { scratch } from "../../support/scratch.ts";
import { until } from "../../support/wait.ts";

const COMMAND_LIMIT_MS = 240_000;
const HEALTH_EVERY_MS = 2000;
/** `hostUsers: false` draws on these. */
const SUBORDINATE_IDS = "containers:200000:1000000\n";
const PRIVATE_MOUNTS = `mount -t tmpfs tmpfs /run && mount --bind "$0" /etc/subuid && mount --bind "$0" /etc/subgid && exec "$@"`;

export type Engine = Awaited<ReturnType<typeof startEngine>>;

/** `images` is the store that holds the image; it is only read. `signal` ends the commands under way. */
export async function startEngine(program: string, conf: string | undefined, images: string, signal: AbortSignal) {
  const folder = scratch("podman");
  const [socket, ids] = [join(folder, "socket"), join(folder, "ids")];
  writeFileSync(ids, SUBORDINATE_IDS);
  const address = `unix://${socket}`;
  // None of the caller's keys or proxies may reach a container.
  const env = { PATH: process.env.PATH, HOME: folder, CONTAINERS_CONF: conf };
  const options = { env, extendEnv: false, stdin: "ignore", timeout: COMMAND_LIMIT_MS } as const;
  const own = ["root", "runroot", "tmpdir", "network-config-dir"].flatMap((name) => [`--${name}`, join(folder, name)]);
  const storage = ["--storage-driver", "overlay", "--storage-opt", `overlay.imagestore=${images}`];
  const serve = [program, ...own, ...storage, "system", "service", "--time", "0", address];
  const service = execa("unshare", ["--net", "--mount", "sh", "-c", PRIVATE_MOUNTS, ids, ...serve], {
    ...options,
    timeout: 0,
    reject: false,
    // Ctrl-C must leave it to remove the containers.
    detached: true,
  });
  await until(() => existsSync(socket) || service.exitCode !== null, "Podman's socket");
  if (service.exitCode !== null) throw new Error(`Podman's service did not start: ${(await service).stderr}`);

  const podman = (...args: string[]) =>
    execa(program, ["--url", address, ...args], { ...options, cancelSignal: signal });
  const quietly = (...args: string[]) => execa(program, ["--url", address, ...args], { ...options, reject: false });
  const listed = async (...args: string[]) => (await quietly(...args, "--quiet")).stdout.split("\n").filter(Boolean);

  // Podman leaves health checks to systemd's timers, which this service cannot see.
  let isOpen = true;
  const checking = (async () => {
    while (isOpen) {
      for (const id of await listed("ps", "--filter", "health=starting")) await quietly("healthcheck", "run", id);
      await sleep(HEALTH_EVERY_MS);
    }
  })();

  async function clear() {
    await quietly("pod", "rm", "--all", "--force", "--time", "0");
    await quietly("rm", "--all", "--force", "--time", "0");
  }

  async function close() {
    isOpen = false;
    await checking;
    await clear();
    service.kill("SIGTERM");
    await service;
  }

  return { address, options: { ...options, cancelSignal: signal }, podman, listed, clear, close };
}
