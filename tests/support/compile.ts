import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { SourceMap } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";
import { PACKED_LIBRARIES, packSource, standInFor } from "./pack-source.ts";

/** Packages resolve from here, and no tool looks here for source. */
const CACHE = "node_modules/.cache";
const STACK_FRAME = /(?:file:\/\/)?(\/[^\s():]+\.c?js):(\d+):(\d+)/g;

/** File for file, and each module still believes that it lies where its source does. Notes what must be packed. */
function inPlace(outdir: string, files: Set<string>, libraries: Set<string>): Plugin {
  function placeOf(path: string, resolveDir: string): string {
    const packed = (name: string, names: Set<string>) => names.add(name) && standInFor(name, outdir);
    if (!path.startsWith(".")) return PACKED_LIBRARIES.test(path) ? packed(path, libraries) : path;
    const file = relative(".", resolve(resolveDir, path));
    if (!file.endsWith(".ts")) return resolve(file);
    return file.startsWith("tests/") ? path.replace(/\.ts$/, ".js") : packed(file, files);
  }
  return {
    name: "in-place",
    setup(compiler) {
      compiler.onResolve({ filter: /.*/ }, ({ kind, path, resolveDir }) =>
        kind === "entry-point" ? undefined : { path: placeOf(path, resolveDir), external: true },
      );
      compiler.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const header = `import.meta.url = ${JSON.stringify(pathToFileURL(path).href)};`;
        const source = readFileSync(path, "utf8");
        return {
          contents: source.includes("import.meta.url") ? header + source.replace(/^#!.*/, "") : source,
          loader: "ts",
        };
      });
    },
  };
}

/** Compiles the tests with the source once, since a loader in each test's process would add minutes. Gives a file's new path. */
export async function compileTests(): Promise<(file: string) => string> {
  mkdirSync(CACHE, { recursive: true });
  const outdir = realpathSync(mkdtempSync(join(CACHE, "harness2-tests-")));
  process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));
  writeFileSync(join(outdir, "package.json"), '{ "type": "module" }');
  const entryPoints = readdirSync("tests", { recursive: true, encoding: "utf8" })
    .map((name) => join("tests", name))
    .filter((file) => file.endsWith(".ts") && !/node_modules|\.d\.ts$/.test(file));
  const options = {
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    sourcemap: true,
    sourcesContent: false,
  } as const;
  const [files, libraries] = [new Set<string>(), new Set<string>()];
  const plugins = [inPlace(outdir, files, libraries)];
  await build({ ...options, entryPoints, outdir, outbase: ".", plugins, logLevel: "error" });
  await packSource([...files].sort(), [...libraries].sort(), outdir);
  return (file) => join(outdir, file.replace(/\.ts$/, ".js"));
}

/** Points a failure's stacks at the source. With `--enable-source-maps` every test that passes would pay for it too. */
export function withSourceLines(output: string): string {
  const maps = new Map<string, SourceMap>();
  return output.replace(STACK_FRAME, (frame, file, line, column) => {
    if (!existsSync(`${file}.map`)) return frame;
    if (!maps.has(file)) maps.set(file, new SourceMap(JSON.parse(readFileSync(`${file}.map`, "utf8"))));
    const { fileName, lineNumber, columnNumber } = maps.get(file).findOrigin(Number(line), Number(column));
    return fileName ? `${resolve(dirname(file), fileName)}:${lineNumber}:${columnNumber}` : frame;
  });
}
