// Packs all that the commands load into one file. Node spends longer on finding and linking 900 small modules than a
// short command spends on its work. In the pack, too, a module runs only when it is first imported.
import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { LIBRARY_FOLDER } from "./bundle-libraries.mjs";
import { licencesOf } from "./licences.mjs";

const CLI = "dist/services/cli";
const PACK = fileURLToPath(new URL(`../${CLI}/packed.cjs`, import.meta.url));
const LOADED_BY_MOST = ["../launch/settings/location.js", "../client/status.js", "../store/connection.js"];
/** What `services/cli/packed.ts` may ask for. */
const entries = () => [
  ...readdirSync(`${CLI}/commands`).map((name) => `./commands/${name}`),
  ...LOADED_BY_MOST,
  "../store/errors.js",
];
/**
 * Those of many files that most commands load. Any other is required from node_modules, which gives the wrong default
 * export for a package that has only ES modules, as p-limit does.
 */
const LIBRARIES =
  /^(@exodus\/bytes|@msgpack\/msgpack|csv-parse|diff|nats|p-limit|picomatch|smol-toml|xstate|yaml|zod)(\/|$)/;

const FOR_NODE = { bundle: true, write: false, metafile: true, platform: "node", target: "node20" };

/** What has loaded before any command does. It stays outside, so that there is one logger and one `UserError`. */
async function loadedByMain() {
  const staticOnly = {
    name: "static-only",
    setup: (compiler) =>
      compiler.onResolve({ filter: /.*/ }, ({ kind }) => (kind === "dynamic-import" ? { external: true } : undefined)),
  };
  const { metafile } = await build({
    ...FOR_NODE,
    absWorkingDir: process.cwd(),
    entryPoints: [`${CLI}/main.js`],
    format: "esm",
    packages: "external",
    plugins: [staticOnly],
  });
  return new Set(Object.keys(metafile.inputs).map((file) => resolve(file)));
}

const fromPack = (file) => relative(dirname(PACK), file).replace(/^(?!\.)/, "./");
const isOwn = (file) => file.startsWith(resolve("dist"));

function packing(shared) {
  return {
    name: "packing",
    setup(compiler) {
      compiler.onResolve({ filter: /.*/ }, ({ path, resolveDir }) => {
        if (!isOwn(resolveDir)) return undefined;
        if (!path.startsWith(".")) return LIBRARIES.test(path) ? undefined : { path, external: true };
        const file = resolve(resolveDir, path);
        // Only a file that esbuild resolves itself gets Node's reading of a default import.
        const staysOut = shared.has(file) || file.startsWith(resolve(LIBRARY_FOLDER));
        return staysOut ? { path: fromPack(file), external: true } : undefined;
      });
      // zod's messages in other languages are a tenth of the pack, and none is used.
      compiler.onLoad({ filter: /\/zod\/v4\/locales\/index\.js$/ }, () => ({ contents: "export {};" }));
      // Each module still believes that it lies where its own file does.
      compiler.onLoad({ filter: /\.js$/ }, ({ path }) => {
        if (!isOwn(path)) return undefined;
        const source = readFileSync(path, "utf8");
        const url = `new URL(${JSON.stringify(fromPack(path))}, require("node:url").pathToFileURL(__filename)).href`;
        return { contents: source.includes("import.meta.url") ? `const moduleUrl = ${url};${source}` : source };
      });
    },
  };
}

/**
 * One other character would double the size of the pack in memory. With no template literals, esbuild leaves such
 * characters only in comments and regular expressions, where an escape means the same.
 */
const asAscii = (code) =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Reads dist/, and gives the files to add to it. */
export async function packCommands() {
  const table = entries().map((path) => `${JSON.stringify(path)}: () => import(${JSON.stringify(path)})`);
  const { outputFiles, metafile } = await build({
    ...FOR_NODE,
    absWorkingDir: process.cwd(),
    stdin: {
      contents: `export const importer = (path) => ({ ${table.join(", ")} })[path]();`,
      resolveDir: resolve(CLI),
    },
    outfile: PACK,
    format: "cjs",
    banner: { js: '(function (require, __filename, module) { "use strict";' },
    footer: { js: "return module.exports; })" },
    supported: { "dynamic-import": false, "template-literal": false },
    define: { "import.meta.url": "moduleUrl" },
    logOverride: { "empty-import-meta": "error" },
    preserveSymlinks: true,
    plugins: [packing(await loadedByMain())],
  });
  return [
    { path: PACK, text: asAscii(outputFiles[0].text) },
    { path: `${PACK}.LICENSE`, text: licencesOf(metafile) },
  ];
}

/** Saves each command the parsing of the pack, if this Node can run the pack. It suits only this Node, so the npm package leaves it out. */
export async function keepCompiledForm() {
  if (!process.features.require_module) return;
  const { compilePack, importerOf } = await import(pathToFileURL(resolve(CLI, "packed.js")).href);
  const { script, compiledFile } = compilePack();
  if (script.cachedDataRejected === false) return;
  // V8 compiles a function when it first runs, and saves only what it has compiled.
  await Promise.all(LOADED_BY_MOST.map(importerOf(script)));
  for (const name of readdirSync(CLI)) if (name.endsWith(".v8")) rmSync(join(CLI, name), { force: true });
  writeFileSync(`${compiledFile}.${process.pid}`, script.createCachedData());
  renameSync(`${compiledFile}.${process.pid}`, compiledFile);
}
