// What setup leaves in a checkout and a home, kept so that each workspace gets a copy.
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { SYSTEM_PATH } from "../agents/process/watcher.ts";
import { itemsIn } from "../base/git.ts";
import type { WorkingCopy } from "./working-copy.ts";

const NOTHING_FOUND_EXIT_CODE = 1;

export interface Leftovers {
  /** Holds `workspace/` and `home/`, as an attempt's own folder does. */
  folder: string;
  /** The outermost paths in the checkout. A folder's ends in a slash. */
  paths: string[];
  /** The attempt's folder in which setup ran, and the files and links that name it. */
  madeIn: string;
  files: string[];
  links: string[];
}

async function run(cwd: string, program: string, args: string[], alsoFine?: number): Promise<string[]> {
  // It is slow to import, and every worker loads this file.
  const { execa } = await import("execa");
  const env = { PATH: `${SYSTEM_PATH}:${process.env.PATH}`, LC_ALL: "C" };
  const { failed, exitCode, stdout, stderr, shortMessage } = await execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    reject: false,
  });
  if (failed && (alsoFine === undefined || exitCode !== alsoFine || stderr)) throw new Error(stderr || shortMessage);
  return itemsIn(stdout);
}

/** Moves all that is untracked, and the home, from the attempt's folder `root` into `folder`. */
export async function keepLeftovers({ top, git }: WorkingCopy, root: string, folder: string): Promise<Leftovers> {
  const paths = itemsIn(await git(["ls-files", "-z", "--others", "--directory"]));
  mkdirSync(join(folder, "workspace"));
  for (const path of paths) {
    mkdirSync(dirname(join(folder, "workspace", path)), { recursive: true });
    renameSync(join(top, path), join(folder, "workspace", path));
  }
  renameSync(join(root, "home"), join(folder, "home"));
  const [files, links] = await Promise.all([
    // Python mends the paths in its compiled files itself, and nearly all of them have one.
    run(folder, "grep", ["-rlF", "--null", "--devices=skip", "--exclude=*.pyc", root, "."], NOTHING_FOUND_EXIT_CODE),
    run(folder, "find", [".", "-type", "l", "-lname", `${root}/*`, "-print0"]),
  ]);
  return { folder, paths, madeIn: root, files, links };
}

/**
 * Copies them into another attempt's folder, and points their paths there: an editable install would otherwise import
 * the code that setup saw. All attempts' folders have names of one length, so a compiled program stays whole.
 */
export async function copyLeftovers({ folder, madeIn, files, links }: Leftovers, root: string): Promise<void> {
  await run(folder, "cp", ["-a", "workspace", "home", root]);
  const [from, to] = [madeIn, root].map((path) => Buffer.from(path).toString("latin1")) as [string, string];
  for (const file of files.map((path) => join(root, path))) {
    const { mode } = statSync(file);
    chmodSync(file, mode | 0o200);
    writeFileSync(file, readFileSync(file, "latin1").split(from).join(to), "latin1");
    chmodSync(file, mode);
  }
  for (const link of links.map((path) => join(root, path))) {
    const target = root + readlinkSync(link).slice(madeIn.length);
    rmSync(link);
    symlinkSync(target, link);
  }
}
