import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import { ifUnreadable } from "../../base/failures.ts";
import { findProgram } from "../process/environment.ts";
import { trace } from "./paths.ts";

const MAX_INTERPRETERS = 4;
const MAX_FIRST_LINE_BYTES = 512;
/** What programs need from an install prefix such as /opt/node. Its other entries may hold the user's secrets. */
const PREFIX_PARTS = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const VERSION_MANAGER_PARTS = ["shims", "bin", "libexec", "versions", "version", "plugins", "pyenv.d", "rbenv.d"];

/** What a program needs in order to run: its file, what was installed with it, and the same for its interpreter. */
export async function installationOf(program: string, environment: Environment, secluded: string[]): Promise<string[]> {
  const paths: string[] = [];
  let file: string | undefined = program;
  for (let depth = 0; file && depth <= MAX_INTERPRETERS; depth++) {
    const { real, links } = trace(file) ?? { real: file, links: [] };
    // A virtual environment's Python is a link, and finds its packages beside that link.
    const environments = links.map(({ path }) => path).filter((path) => trace(join(path, "../../pyvenv.cfg")));
    paths.push(file, ...[real, ...environments].flatMap((path) => companions(path, secluded)));
    const interpreter = await interpreterOf(real);
    file = interpreter && (await findProgram(interpreter, environment));
  }
  return paths;
}

/** The outermost `node_modules` that holds a file. */
export function packagesOf(file: string): string | undefined {
  return /^.*?\/node_modules(?=\/)/.exec(file)?.[0];
}

function companions(file: string, secluded: string[]): string[] {
  const packages = packagesOf(file);
  if (packages) return [packages];
  const folder = basename(dirname(file));
  const prefix = dirname(dirname(file));
  // In ~/bin, ~/.local/bin or a project's bin, the neighbours are the user's and not the program's.
  if (secluded.includes(prefix)) return [];
  if (basename(prefix) === ".local") return [join(prefix, "lib")];
  const parts = folder === "bin" ? PREFIX_PARTS : folder === "shims" ? VERSION_MANAGER_PARTS : [];
  return parts.map((part) => join(prefix, part));
}

export async function interpreterOf(path: string): Promise<string | undefined> {
  // A program may be executable and not readable.
  const file = await open(path).catch(ifUnreadable);
  if (!file) return undefined;
  const { buffer, bytesRead } = await file.read(Buffer.alloc(MAX_FIRST_LINE_BYTES)).finally(() => file.close());
  const line = /^#!(.*)/.exec(buffer.toString("utf8", 0, bytesRead))?.[1];
  const [first, ...rest] = line?.trim().split(/\s+/) ?? [];
  return first && basename(first) === "env" ? rest.find((word) => !/^-|=/.test(word)) : first;
}
