import { createRequire } from "node:module";

/**
 * Imports a module by its path from this folder, out of the one file that `deploy/pack-commands.mjs` makes of them.
 * That file must `require` ES modules, so a Node that cannot loads them one by one, which takes twice as long.
 */
export function importPacked<Module>(path: string): Promise<Module> {
  if (!process.features.require_module) return import(new URL(path, import.meta.url).href);
  return createRequire(import.meta.url)("./packed.cjs").modules[path]();
}
