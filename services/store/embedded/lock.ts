import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { hasCode } from "../../base/failures.ts";
import { UserError } from "../../base/user-error.ts";

/** The BSD flag that locks a file while opening it. Node passes it on but has no name for it. */
const O_EXLOCK = 0x20;
const OPEN_FLAGS = constants.O_RDWR | constants.O_CREAT;

/**
 * Takes the kernel's exclusive lock on a file and returns its descriptor, or nothing when it is held elsewhere.
 * The lock lasts until every process that inherited the descriptor has closed it or died, so it is never stale.
 */
export function tryLock(file: string): number | undefined {
  return process.platform === "darwin" ? lockWhileOpening(file) : lockWithFlock(file);
}

function lockWhileOpening(file: string): number | undefined {
  try {
    return openSync(file, OPEN_FLAGS | O_EXLOCK | constants.O_NONBLOCK, 0o600);
  } catch (error) {
    if (hasCode(error, "EAGAIN")) return undefined;
    throw error;
  }
}

/** Node cannot call flock(2), but a lock that flock(1) takes on our descriptor stays ours after it exits. */
function lockWithFlock(file: string): number | undefined {
  const descriptor = openSync(file, OPEN_FLAGS, 0o600);
  const { status, error, stderr } = spawnSync("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", descriptor],
    env: { PATH: `${process.env.PATH}:/usr/bin:/bin` },
    encoding: "utf8",
  });
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (error) throw new UserError(`Cannot run flock to lock ${file}: install util-linux, or pass --nats URL`);
  if (stderr) throw new UserError(`Cannot lock ${file} (${stderr.trim()}): choose a --home on a local disk`);
  return undefined;
}
