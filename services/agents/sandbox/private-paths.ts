import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { type Environment, variable } from "../../base/environment.ts";
import { trace } from "./paths.ts";

/** Shared by the whole process, so that one project's store is also hidden from another project's agents. */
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

/** Where harness2 keeps what it can make again. */
export function cacheFolder(environment: Environment): string {
  return join(variable(environment, "XDG_CACHE_HOME") ?? join(userHome(environment), ".cache"), "harness2");
}

/**
 * What no sandbox may show, whether it exists yet or not. The temporary folder is here since it holds other calls'
 * workspaces.
 */
export function privatePaths(environment: Environment): string[] {
  const always = [userHome(environment), homedir(), tmpdir()].flatMap((path) => trace(path)?.real ?? []);
  return [...new Set([...always, ...declared])].filter((path) => path !== "/");
}

export function mountSource(mount: string, environment: Environment): string {
  return mount.startsWith("~/") ? join(userHome(environment), mount.slice(2)) : mount;
}
