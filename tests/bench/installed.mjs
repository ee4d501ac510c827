// The package as a user gets it: from `npm pack`, into an empty project, with no development dependency.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { folderOnDisk } from "./project.mjs";

const CHECKOUT = fileURLToPath(new URL("../../", import.meta.url));

/** Whole blocks, in units of 2^20 bytes, as `du -m` counts. */
async function megabytesOf(cwd, folder) {
  return Number.parseInt((await execa("du", ["-sk", folder], { cwd })).stdout, 10) / 1024;
}

/** The size of node_modules, and its packages from the largest down. A package counts with those nested in it. */
export async function installedSize() {
  const cwd = folderOnDisk();
  try {
    await execa("npm", ["pack", "--pack-destination", cwd], { cwd: CHECKOUT });
    const { name, version } = JSON.parse(readFileSync(join(CHECKOUT, "package.json"), "utf8"));
    writeFileSync(join(cwd, "package.json"), "{}");
    await execa("npm", ["install", "--omit=dev", "--no-audit", `./${name}-${version}.tgz`], { cwd });
    const folders = Object.keys(JSON.parse(readFileSync(join(cwd, "package-lock.json"), "utf8")).packages);
    const packages = [];
    for (const folder of folders.filter(
      (each) => each.lastIndexOf("node_modules/") === 0 && existsSync(join(cwd, each)),
    ))
      packages.push({ name: folder.replace("node_modules/", ""), mb: await megabytesOf(cwd, folder) });
    return { mb: await megabytesOf(cwd, "node_modules"), packages: packages.sort((a, b) => b.mb - a.mb) };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
