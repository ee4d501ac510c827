// Makes a clone ready to run: installs the locked dependencies if they are not there, then builds.
// It runs before anything is installed, so it imports only what Node has.
import { spawnSync } from "node:child_process";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The last two undo flags that `npm install -g .` or `npm pack --dry-run` would hand down to this install. */
const INSTALL = "ci --ignore-scripts --no-audit --no-fund --include=dev --global=false --dry-run=false".split(" ");

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

function isInstalled([folder, { version, optional }]) {
  const manifest = `${folder}/package.json`;
  return existsSync(manifest) ? readJson(manifest).version === version : optional;
}

/** A linked node_modules belongs to another checkout, and `npm ci` would empty it. */
function needsInstall() {
  if (lstatSync("node_modules", { throwIfNoEntry: false })?.isSymbolicLink()) return false;
  const locked = Object.entries(readJson("package-lock.json").packages).filter(([folder]) => folder !== "");
  return !locked.every(isInstalled);
}

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

if (needsInstall()) {
  console.error("Installing dependencies");
  const { status } = spawnSync("npm", INSTALL, { stdio: ["ignore", process.stderr, process.stderr] });
  if (status !== 0) {
    console.error("`npm ci` failed: mend what it reports above, then run this command again");
    process.exit(1);
  }
}
await import("./build.mjs");
