// Podman with a store of this test file's own, and a base image made of this machine's programs: no registry is asked.
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "./programs.ts";
import { scratch } from "./scratch.ts";

export const BASE_IMAGE = "localhost/base:1";
const PROGRAMS = "sh bash cat chmod cp curl cut env grep head id ln ls mkdir mv rm setsid sleep tail touch tr wc";

function makeRoot(): string {
  const root = scratch("root");
  for (const folder of ["bin", "usr/bin", "etc", "root", "home/dev", "tmp"])
    mkdirSync(join(root, folder), { recursive: true });
  const programs = PROGRAMS.split(" ").map((name) => [name, findProgram(name)]);
  for (const [name, path] of programs) cpSync(realpathSync(path), join(root, "bin", name));
  cpSync(join(root, "bin/env"), join(root, "usr/bin/env"));
  const listed = execFileSync("ldd", [...programs.map(([, path]) => path), process.execPath], { encoding: "utf8" });
  const libraries = new Set(listed.match(/\/\S+(?= \(0x)/g));
  // An agent CLI asks for this one too.
  const librt = [...libraries].find((path) => path.endsWith("libc.so.6")).replace("libc.so.6", "librt.so.1");
  for (const path of [...libraries, librt]) cpSync(realpathSync(path), join(root, path));
  writeFileSync(join(root, "etc/passwd"), "root:x:0:0::/root:/bin/sh\ndev:x:1234:1234::/home/dev:/bin/sh\n");
  writeFileSync(join(root, "etc/hosts"), "127.0.0.1 localhost\n");
  execFileSync("chmod", ["1777", join(root, "tmp"), join(root, "home/dev")]);
  execFileSync("chmod", ["755", root]);
  return root;
}

let made: ReturnType<typeof podman> | undefined;

/** The variables that lead Podman to the store, and a way to ask it. */
export function podman(): {
  environment: Record<string, string>;
  ask(...words: string[]): string;
  leftovers(): string[];
} {
  if (made) return made;
  const folder = scratch("podman");
  const files = {
    CONTAINERS_STORAGE_CONF: `[storage]\ndriver = "overlay"\ngraphroot = "${folder}/graph"\nrunroot = "${folder}/run"
[storage.options.overlay]\nskip_mount_home = "true"\n`,
    // Debian's crun refuses a machine with both versions of control groups. A build gets no network.
    CONTAINERS_CONF: `[engine]\nruntime = "runc"\ntmp_dir = "${folder}/tmp"\nevents_logger = "none"
[containers]\ndefault_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]\nnetns = "none"\n`,
    CONTAINERS_REGISTRIES_CONF: '[[registry]]\nlocation = "localhost"\nblocked = true\n',
  };
  const environment = { HARNESS2_CONTAINER_ENGINE: "podman", HOME: folder };
  for (const [name, text] of Object.entries(files)) {
    environment[name] = join(folder, name);
    writeFileSync(environment[name], text);
  }
  const env = { ...environment, PATH: process.env.PATH };
  const ask = (...words) => execFileSync("podman", words, { env, encoding: "utf8", stdio: "pipe" }).trim();
  execFileSync("tar", ["-C", makeRoot(), "-cf", join(folder, "root.tar"), "."]);
  ask("import", "--change", "ENV PATH=/bin", join(folder, "root.tar"), BASE_IMAGE);
  const leftovers = () =>
    [
      ask("ps", "--all", "--external", "--quiet"),
      ask("volume", "ls", "--quiet"),
      ask("images", "--all", "--quiet", "--filter", "dangling=true"),
    ].filter(Boolean);
  made = { environment, ask, leftovers };
  return made;
}
