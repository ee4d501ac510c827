import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import { trace } from "./paths.ts";

/** Of the whole process: one project's store is as private from another project's agents. */
const declared = new Set<string>();

/** No sandbox of this process will show these, even where they lie inside something that it shows. */
export function keepPrivate(paths: Iterable<string | undefined>): void {
  for (const path of paths) {
    const real = path && (trace(path)?.real ?? path);
    if (real) declared.add(real);
  }
}

export function userHome(environment: Environment): string {
  return environment.HOME || homedir();
}

/** The temporary folder holds the other workspaces. Some of these may not exist yet. */
export function privatePaths(environment: Environment): string[] {
  const always = [userHome(environment), homedir(), tmpdir()].flatMap((path) => trace(path)?.real ?? []);
  return [...new Set([...always, ...declared])].filter((path) => path !== "/");
}

export function mountSource(mount: string, environment: Environment): string {
  return mount.startsWith("~/") ? join(userHome(environment), mount.slice(2)) : mount;
}
