import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { hasCode, NO_SUCH_PATH, NOT_PERMITTED } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";

const MAX_LINKS = 40;

export interface Symlink {
  path: string;
  target: string;
}

export interface Trace {
  real: string;
  /** Every link on the way there, in order. */
  links: Symlink[];
}

/** Follows an absolute path as the kernel would. Undefined when it leads to nothing that we may see. */
export function trace(path: string): Trace | undefined {
  const links: Symlink[] = [];
  const names = path.split("/");
  let real = "/";
  try {
    for (let name = names.shift(); name !== undefined; name = names.shift()) {
      real = join(real, name);
      const stats = lstatSync(real, { throwIfNoEntry: false });
      if (!stats) return undefined;
      if (!stats.isSymbolicLink()) continue;
      const target = readlinkSync(real);
      if (links.push({ path: real, target }) > MAX_LINKS) return undefined;
      names.unshift(...target.split("/"));
      real = isAbsolute(target) ? "/" : dirname(real);
    }
  } catch (error) {
    if (!hasCode(error, ...NO_SUCH_PATH, ...NOT_PERMITTED)) logFailure("warn", "cannot follow a path", { path })(error);
    return undefined;
  }
  return { real, links };
}
