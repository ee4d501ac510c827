import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const root = dirname(createRequire(import.meta.url).resolve("harness2/package.json"));

/** A file that ships with the package, found alike from the source and from dist/. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}

/** The file that importing a dependency would load. */
export function dependencyUrl(name: string): string {
  return import.meta.resolve(name);
}
