// Compiles the source to dist/, file for file. Types are checked apart, so a build takes under a second.
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const emittedImports = {
  name: "emitted-imports",
  setup(compiler) {
    compiler.onResolve({ filter: /.*/ }, ({ kind, path }) =>
      kind === "entry-point" ? undefined : { path: path.replace(/\.ts$/, ".js"), external: true },
    );
  },
};

await build({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: ["events/**/*.ts", "machines/**/*.ts", "services/**/*.ts"],
  outdir: "dist",
  outbase: ".",
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  plugins: [emittedImports],
  logLevel: "warning",
});
