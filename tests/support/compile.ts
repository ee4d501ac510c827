import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type Plugin } from "esbuild";

/** Packages resolve from here, and no tool looks here for source. */
const CACHE = "node_modules/.cache";

/** File for file, and each module still believes that it lies where its source does. */
const inPlace: Plugin = {
  name: "in-place",
  setup(compiler) {
    compiler.onResolve({ filter: /.*/ }, ({ kind, path, resolveDir }) => {
      if (kind === "entry-point") return undefined;
      const isUncompiled = path.startsWith(".") && !path.endsWith(".ts");
      return { path: isUncompiled ? resolve(resolveDir, path) : path.replace(/\.ts$/, ".js"), external: true };
    });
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

/** Compiles the tests with the source once, since a loader in each test's process would add minutes. Gives a file's new path. */
export async function compileTests(): Promise<(file: string) => string> {
  mkdirSync(CACHE, { recursive: true });
  const outdir = mkdtempSync(join(CACHE, "harness2-tests-"));
  process.on("exit", () => rmSync(outdir, { recursive: true, force: true }));
  writeFileSync(join(outdir, "package.json"), '{ "type": "module" }');
  const entryPoints = ["events", "machines", "services", "tests"]
    .flatMap((folder) => readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)))
    .filter((file) => file.endsWith(".ts") && !/node_modules|\.d\.ts$/.test(file));
  const options = {
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    sourcemap: true,
    sourcesContent: false,
  } as const;
  await build({ ...options, entryPoints, outdir, outbase: ".", plugins: [inPlace], logLevel: "error" });
  return (file) => join(outdir, file.replace(/\.ts$/, ".js"));
}
