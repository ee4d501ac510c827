// The commands run from the one file that `deploy/pack-commands.mjs` makes of them.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";

const PACK = fileURLToPath(new URL("packed.cjs", import.meta.url));

type Importer = <Module>(path: string) => Promise<Module>;
let importer: Importer | undefined;

/**
 * The pack, and where the build keeps V8's compiled form of it. V8 refuses a form that another Node made, but of the
 * source it compares only the length, so the name holds a digest.
 */
export function compilePack(): { script: Script; compiledFile: string } {
  const source = readFileSync(PACK);
  const compiledFile = `${PACK}.${createHash("sha256").update(source).digest("hex")}.v8`;
  const cachedData = existsSync(compiledFile) ? readFileSync(compiledFile) : undefined;
  return { script: new Script(source.toString("latin1"), { filename: PACK, cachedData }), compiledFile };
}

export function importerOf(pack: Script): Importer {
  return pack.runInThisContext()(createRequire(PACK), PACK, {}).importer;
}

/** Imports a module by its path from this folder. The pack must `require` ES modules, which Node 21 to 22.11 cannot. */
export function importPacked<Module>(path: string): Promise<Module> {
  if (!process.features.require_module) return import(new URL(path, import.meta.url).href);
  importer ??= importerOf(compilePack().script);
  return importer(path);
}
