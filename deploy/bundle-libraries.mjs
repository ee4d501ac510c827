// Ships the code of the largest libraries in dist/, in place of their packages. Those are 100 MB, nearly all of it other
// builds, source maps and documentation.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "esbuild";
import { licencesOf } from "./licences.mjs";

export const LIBRARY_FOLDER = "dist/libraries";
/** In package.json these are development dependencies. */
export const isBundled = (name) => /^(ai$|@ai-sdk\/|sql\.js$)/.test(name);
const stemOf = (name) => name.replace(/\W+/g, "-").replace(/^-/, "");
export const bundleOf = (name) => resolve(LIBRARY_FOLDER, `${stemOf(name)}.js`);

/** What the CommonJS code among them expects to find. */
const COMMON_JS = `import { createRequire as requireFrom } from "node:module";
const require = requireFrom(import.meta.url), __filename = import.meta.filename, __dirname = import.meta.dirname;`;

/** Gives the files to add to dist/. Code that several of the libraries use is in it once. */
export async function bundleLibraries(names) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: process.cwd(),
    entryPoints: Object.fromEntries(names.toSorted().map((name) => [stemOf(name), name])),
    outdir: LIBRARY_FOLDER,
    external: ["zod"],
    banner: { js: COMMON_JS },
    bundle: true,
    splitting: true,
    write: false,
    metafile: true,
    preserveSymlinks: true,
    format: "esm",
    platform: "node",
    target: "node20",
    logLevel: "warning",
  });
  return [
    ...outputFiles,
    { path: resolve(LIBRARY_FOLDER, "LICENSE"), text: licencesOf(metafile) },
    // sql.js looks for this file beside its code.
    {
      path: resolve(LIBRARY_FOLDER, "sql-wasm.wasm"),
      contents: readFileSync("node_modules/sql.js/dist/sql-wasm.wasm"),
    },
  ];
}
