// The source in one file, as `deploy/pack-commands.mjs` makes of the commands and for the same reason: each test file
// would otherwise spend a second on loading hundreds of modules. A module still runs only when it is first imported.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { pathToFileURL } from "node:url";
import { Script } from "node:vm";
import { build, type Plugin } from "esbuild";
import { bundleOf, isBundled } from "../../deploy/bundle-libraries.mjs";

/** A test that imports one of these gets the pack's copy, so that there is only one. */
export const PACKED_LIBRARIES =
  /^(@exodus\/bytes|@msgpack\/msgpack|commander|csv-parse|diff|execa|nats|picomatch|smol-toml|xstate|yaml|zod)(\/|$)/;
/** These have only ES modules and a default export, which `require` would not give. */
const ALSO_PACKED = ["p-limit"];

const FOR_NODE = { platform: "node", target: "node20", logLevel: "error" } as const;
/** The pack is a function of `require`, and comes with V8's compiled form of it, which saves parsing 5 MB. */
const LOADER = `import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { Script } from "node:vm";
const filename = import.meta.dirname + "/pack.cjs";
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData: readFileSync(filename + ".v8") });
export const { modules } = script.runInThisContext()(createRequire(filename), import.meta.resolve, {});`;

const packing: Plugin = {
  name: "packing",
  setup(compiler) {
    // To `require` a library directly would pick its CommonJS build, beside the one that the source imports.
    compiler.onResolve({ filter: /^library:/ }, ({ path }) => ({ path: path.split(":")[1], namespace: "library" }));
    compiler.onLoad({ filter: /.*/, namespace: "library" }, ({ path }) => ({
      contents: `export * from "${path}";`,
      resolveDir: ".",
    }));
    // Where the package ships a library's code in dist/, that copy is the one under test.
    compiler.onResolve({ filter: /^[^./]/ }, ({ path, importer }) =>
      importer.includes("/node_modules/") || PACKED_LIBRARIES.test(path) || ALSO_PACKED.includes(path)
        ? undefined
        : { path: isBundled(path) ? bundleOf(path) : path, external: true },
    );
    // Each module still believes that it lies where its source does.
    compiler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: `const moduleUrl = ${JSON.stringify(pathToFileURL(path).href)};${readFileSync(path, "utf8")}`,
      loader: "ts",
    }));
  },
};

/** The file that a test imports in place of a library, or of a source file given by its path from the root. */
export const standInFor = (name: string, outdir: string) => join(outdir, "packed", `${name}.js`);

/** Packs these files and libraries, with all that they import, and writes a stand-in with the exports of each. */
export async function packSource(files: string[], libraries: string[], outdir: string): Promise<void> {
  const pack = join(outdir, "pack.cjs");
  const table = [
    ...files.map((file) => `"${file}": () => require("./${file}")`),
    ...libraries.map((name) => `"${name}": () => require("library:${name}")`),
  ];
  const packed = build({
    ...FOR_NODE,
    stdin: { contents: `export const modules = { ${table.join(", ")} };`, resolveDir: "." },
    outfile: pack,
    bundle: true,
    format: "cjs",
    banner: { js: '(function (require, resolveImport, module) { "use strict";' },
    footer: { js: "return module.exports; })" },
    supported: { "dynamic-import": false },
    define: { "import.meta.url": "moduleUrl", "import.meta.resolve": "resolveImport" },
    sourcemap: true,
    sourcesContent: false,
    plugins: [packing],
  });
  const [exported] = await Promise.all([exportsOf(files, libraries), packed]);
  writeFileSync(`${pack}.v8`, new Script(readFileSync(pack, "utf8"), { filename: pack }).createCachedData());
  const loader = join(outdir, "pack.js");
  writeFileSync(loader, LOADER);
  for (const [name, exports] of exported) {
    const file = standInFor(name, outdir);
    mkdirSync(dirname(file), { recursive: true });
    // Node 24 lists a CommonJS library's whole value under a second name.
    const names = exports.filter((each) => each !== "default" && each !== "module.exports");
    const text = `import { modules } from "${relative(dirname(file), loader)}";
const { ${names.map((each) => `${each}: _${each}`)} } = modules["${name}"]();
export { ${names.map((each) => `_${each} as ${each}`)} };`;
    writeFileSync(file, text);
  }
}

/** With the true names, a test that imports one which is not there still fails. */
async function exportsOf(files: string[], libraries: string[]): Promise<[string, string[]][]> {
  const options = { entryPoints: files, outdir: "unwritten", format: "esm", write: false, metafile: true } as const;
  const { metafile } = await build({ ...FOR_NODE, ...options });
  const ofLibraries = await Promise.all(libraries.map(async (name) => [name, Object.keys(await import(name))]));
  return [...Object.values(metafile.outputs).map(({ entryPoint, exports }) => [entryPoint, exports]), ...ofLibraries];
}
