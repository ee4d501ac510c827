// Compiles the source to dist/, file for file, and bundles the commands, the largest libraries, the viewer's page and the supervisors.
// It checks no types. With --types it also writes the declarations that a package needs.
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundleLibraries, bundleOf, isBundled } from "./bundle-libraries.mjs";
import { keepCompiledForm, packCommands } from "./pack-commands.mjs";

const SOURCE_FOLDERS = ["events", "machines", "services"];
const PUBLIC_ENTRY = "services/client/index.ts";
const TYPES_DIGEST = "dist/types.digest";
const BROWSER_FOLDER = "services/viewer/browser";

const bundledNames = new Set();

function emittedImport(path, folder) {
  if (!isBundled(path)) return path.replace(/^(\..*)\.ts$/, "$1.js");
  bundledNames.add(path);
  return relative(resolve("dist", relative(".", folder)), bundleOf(path));
}

const emittedImports = {
  name: "emitted-imports",
  setup(compiler) {
    compiler.onResolve({ filter: /.*/ }, ({ kind, path, resolveDir }) =>
      kind === "entry-point" ? undefined : { path: emittedImport(path, resolveDir), external: true },
    );
  },
};

function filesIn(folder, extension) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }) : [];
  return names.filter((name) => name.endsWith(extension)).map((name) => resolve(folder, name));
}

/** Unchanged files are left alone, so that building never disturbs a process that is running from dist/. */
function emit({ path, text = "", contents = Buffer.from(text) }) {
  if (existsSync(path) && readFileSync(path).equals(contents)) return;
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, contents, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
}

/** PDF.js needs these tables for Chinese, Japanese and Korean. They are a thirtieth of the package that holds them. */
function copyCharacterMaps() {
  cpSync("node_modules/pdfjs-dist/cmaps", "dist/services/documents/cmaps", { recursive: true, force: false });
}

function removeOrphans(outputs) {
  const current = new Set(outputs.map(({ path }) => path));
  for (const path of [...filesIn("dist", ".js"), ...filesIn("dist", ".d.ts")]) {
    if (!current.has(path.replace(/\.d\.ts$/, ".js"))) rmSync(path);
  }
}

/** Only those that the public entry's declarations lead to. */
async function emitDeclarations() {
  const { default: ts } = await import("typescript");
  const { options } = ts.parseJsonConfigFileContent(
    ts.readConfigFile("tsconfig.json", ts.sys.readFile).config,
    ts.sys,
    process.cwd(),
  );
  const program = ts.createProgram([resolve(PUBLIC_ENTRY)], {
    ...options,
    emitDeclarationOnly: true,
    noCheck: true,
    stripInternal: true,
  });
  const stale = new Set(filesIn("dist", ".d.ts"));
  const sources = new Set([resolve(PUBLIC_ENTRY)]);
  for (const source of sources) {
    const { emitSkipped } = program.emit(program.getSourceFile(source), (path, text) => {
      emit({ path, text });
      stale.delete(path);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (fileName.startsWith(".")) sources.add(resolve(dirname(source), fileName.replace(/\.js$/, ".ts")));
      }
    });
    if (emitSkipped) throw new Error(`${source} has no declarations; "npm run typecheck" says why`);
  }
  for (const path of stale) rmSync(path);
}

/** Of all that the declarations are made from, and of themselves. */
function digestOfTypes() {
  const sources = SOURCE_FOLDERS.flatMap((folder) => filesIn(folder, ".ts"));
  const files = ["tsconfig.json", "package.json", "deploy/build.mjs", ...sources, ...filesIn("dist", ".d.ts")];
  return files.reduce((hash, file) => hash.update(file).update(readFileSync(file)), createHash("sha256")).digest("hex");
}

/** They take ten times as long as the rest, and an install from git asks for them twice. */
async function updateDeclarations() {
  if (existsSync(TYPES_DIGEST) && readFileSync(TYPES_DIGEST, "utf8") === digestOfTypes()) return;
  await emitDeclarations();
  writeFileSync(TYPES_DIGEST, digestOfTypes());
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const forNode = await build({
  absWorkingDir: process.cwd(),
  entryPoints: SOURCE_FOLDERS.flatMap((folder) => filesIn(folder, ".ts")).filter(
    (path) => !path.startsWith(resolve(BROWSER_FOLDER)),
  ),
  outdir: "dist",
  outbase: ".",
  bundle: true,
  write: false,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [emittedImports],
  logLevel: "warning",
});
const forBrowser = await build({
  absWorkingDir: process.cwd(),
  entryPoints: [`${BROWSER_FOLDER}/main.tsx`, `${BROWSER_FOLDER}/main.css`],
  outdir: `dist/${BROWSER_FOLDER}`,
  bundle: true,
  write: false,
  minify: true,
  format: "esm",
  logLevel: "warning",
});
// Most commands wait for the first, and every container for the second. Node starts one CommonJS file soonest.
const supervisors = await build({
  absWorkingDir: process.cwd(),
  entryPoints: {
    "services/store/embedded/supervisor": "services/store/embedded/supervisor.ts",
    "services/agents/container/supervisor": "services/agents/container/inside/main.ts",
  },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
  packages: "external",
  logOverride: { "empty-import-meta": "error" },
  bundle: true,
  write: false,
  format: "cjs",
  platform: "node",
  target: "node20",
  logLevel: "warning",
});
const python = filesIn("services/roles", ".py").map((path) => ({
  path: resolve("dist", relative(".", path)),
  text: readFileSync(path, "utf8"),
}));
const libraries = await bundleLibraries([...bundledNames]);
const outputFiles = [
  ...[forNode, forBrowser, supervisors].flatMap((built) => built.outputFiles),
  ...python,
  ...libraries,
];
outputFiles.forEach(emit);
removeOrphans(outputFiles);
(await packCommands()).forEach(emit);
copyCharacterMaps();

if (process.argv.includes("--types")) await updateDeclarations();
await keepCompiledForm();
