// All that a container is shown of the worker's machine.

import { copyFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { packagePath } from "../../base/package-path.ts";
import { isWithin, outermost } from "../../base/paths.ts";
import { quoted } from "../../base/shell-quoting.ts";
import { findProgram } from "../process/environment.ts";
import { interpreterOf, packagesOf } from "../sandbox/installation.ts";
import { trace } from "../sandbox/paths.ts";
import { mountSource, privatePaths } from "../sandbox/private-paths.ts";
import type { CallSite } from "../sandbox/sandbox.ts";
import { placesInHome } from "../sandbox/view.ts";
import { LENT_ROOT, type Mount, type WorkerNode } from "./worker-node.ts";

const SUPERVISOR = "dist/services/agents/container/supervisor.cjs";

export interface Outfit {
  mounts: Mount[];
  /** Starts the supervisor. */
  command: string[];
  /** A program that runs the worker's Node. */
  node: string;
  /** Holds the worker's programs. It comes last on PATH, so an image's own win. */
  programs: string;
}

function writeLauncher(file: string, words: string[]): void {
  writeFileSync(file, `#!/bin/sh\nexec ${words.map(quoted).join(" ")} "$@"\n`, { mode: 0o755 });
}

/** Through a loader, Node would take the loader for itself, and a program that starts itself again would fail. */
function writeNode(folder: string, { command }: WorkerNode): string {
  const [node, preload] = [join(folder, "node"), join(folder, "exec-path.cjs")];
  writeFileSync(preload, `process.execPath = ${JSON.stringify(node)};\n`);
  writeLauncher(node, [...command, "--require", preload]);
  return node;
}

/** An npm package comes with its neighbours, and any other program alone. Only one for Linux is of use. */
async function lendProgram(name: string, { environment }: CallSite, node: string, programs: string): Promise<Mount[]> {
  const launcher = join(programs, basename(name));
  if (name === "node") writeLauncher(launcher, [node]);
  const found = name !== "node" && process.platform === "linux" && (await findProgram(name, environment));
  const real = found && trace(found)?.real;
  if (!real) return [];
  const isScript = basename((await interpreterOf(real)) ?? "") === "node";
  writeLauncher(launcher, [...(isScript ? [node] : []), `${LENT_ROOT}/programs${real}`]);
  const source = packagesOf(real) ?? real;
  return [{ source, target: `${LENT_ROOT}/programs${source}` }];
}

/** Covers what is private inside a mount. Podman would fill a tmpfs with what it covers, so an empty folder does that. */
function covers({ source, target }: Mount, secluded: string[], empty: string): Mount[] {
  const inside = secluded.filter((path) => isWithin(path, source) && trace(path));
  return outermost(inside).map((path) => ({
    source: statSync(path).isDirectory() ? empty : "/dev/null",
    target: target + path.slice(source.length),
  }));
}

/** `alsoShown` are paths of the worker that keep their place. */
export async function outfitFor(
  site: CallSite,
  runtime: WorkerNode,
  names: string[],
  alsoShown: string[],
): Promise<Outfit> {
  const { folders, settings, environment } = site;
  const own = join(folders.files, ".harness2-container");
  const [programs, empty] = [join(own, "programs"), join(own, "empty")];
  for (const folder of [programs, empty]) mkdirSync(folder, { recursive: true });
  const supervisor = join(own, basename(SUPERVISOR));
  copyFileSync(packagePath(SUPERVISOR), supervisor);
  const node = writeNode(own, runtime);
  const secluded = privatePaths(environment);
  const named = (settings.mounts ?? []).map((mount) => mountSource(mount, environment));
  const shown = [
    ...(await Promise.all(names.map((name) => lendProgram(name, site, node, programs)))).flat(),
    ...[...named, ...alsoShown].flatMap((target) => {
      const source = trace(target)?.real;
      return source && !secluded.includes(source) ? { source, target } : [];
    }),
    ...placesInHome(site, secluded).map(({ real, place }) => ({ source: real, target: place })),
  ];
  const writable = [folders.home, folders.tmp, folders.workspace];
  const mounts = [
    ...runtime.mounts,
    ...writable.map((path) => ({ source: path, target: path, isWritable: true })),
    { source: folders.files, target: folders.files },
    ...shown.flatMap((mount) => [mount, ...covers(mount, secluded, empty)]),
  ];
  return {
    mounts: [...new Map(mounts.map((mount) => [mount.target, mount])).values()],
    command: [...runtime.command, supervisor, ...writable],
    node,
    programs,
  };
}
