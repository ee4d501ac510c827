import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { findServerBinary } from "../../services/store/embedded/binary.ts";
import { scratch } from "../support/scratch.ts";

/** How this machine reaches its registry. Nothing else of the environment is handed on. */
const NETWORK = /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i;

const outputOf = (program: string, ...args: string[]) => execFileSync(program, args, { encoding: "utf8" }).trim();

/** A user with an empty home and no privilege: `nobody` where the tests run as root. */
export async function newStranger() {
  const home = scratch("stranger");
  const account =
    process.getuid() === 0
      ? { uid: Number(outputOf("id", "-u", "nobody")), gid: Number(outputOf("id", "-g", "nobody")) }
      : undefined;
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))),
    // npm puts the checkout's own programs first.
    PATH: process.env.PATH.split(":")
      .filter((folder) => !folder.includes("node_modules"))
      .join(":"),
    HOME: home,
    TMPDIR: join(home, "tmp"),
    npm_config_registry: outputOf("npm", "config", "get", "registry"),
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  // Fetching the server has tests of its own.
  for (const folder of ["tmp", ".cache/harness2"]) mkdirSync(join(home, folder), { recursive: true });
  copyFileSync((await findServerBinary({ report: console.log })).path, join(home, ".cache/harness2/nats-server"));

  return {
    path: (...parts: string[]) => join(home, ...parts),
    /** Hands over what the test wrote in a folder of the home. */
    give(folder: string) {
      if (account) execFileSync("chown", ["-hR", `${account.uid}:${account.gid}`, join(home, folder)]);
    },
    /** Rejects, with the output, unless the program exits 0. */
    run: (folder: string, program: string, ...args: string[]) =>
      execa(program, args, { cwd: join(home, folder), env, extendEnv: false, stdin: "ignore", ...account }),
  };
}
