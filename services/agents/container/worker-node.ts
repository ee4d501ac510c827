// The supervisor needs Node, and an image need not hold it. So the worker's own goes in, with its C library and the loader
// that finds that, which makes it run on any Linux.
import { execFile } from "node:child_process";
import { existsSync, realpathSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { promisify } from "node:util";
import type { Environment } from "../../base/environment.ts";
import { expecting } from "../../base/failures.ts";
import { SYSTEM_PATH } from "../process/watcher.ts";
import { cacheFolder } from "../sandbox/private-paths.ts";
import { ask, type Engine } from "./engine.ts";
import { DEFAULT_IMAGE, type ImageSource, readyImage } from "./images.ts";

/** Where all that comes from the worker's own installation lies. */
export const LENT_ROOT = "/.harness2";
const LOADER = /^ld[-.]/;
const COPY_NODE = 'node=$(command -v node) && cp -L "$node" $(ldd "$node" | grep -o "/[^ ]*") /out';

export interface Mount {
  source: string;
  target: string;
  isWritable?: boolean;
}

export interface WorkerNode {
  mounts: Mount[];
  command: string[];
}

/** It is not named "node" inside, where an agent may well end all of those. */
function lend(node: string, libraries: string[]): WorkerNode {
  const isLoader = (path: string) => LOADER.test(basename(path));
  const loader = libraries.filter(isLoader).map((path) => realpathSync(path));
  const others = libraries.filter((path) => !isLoader(path)).map((path) => realpathSync(dirname(path)));
  const folders = [...new Set([...loader.map(dirname), ...others])];
  const mounts = folders.map((source, index) => ({ source, target: `${LENT_ROOT}/libraries${index}` }));
  const runtime = { source: node, target: `${LENT_ROOT}/runtime` };
  const path = mounts.map(({ target }) => target).join(":");
  const loading = loader.flatMap((file) => [`${LENT_ROOT}/libraries0/${basename(file)}`, "--library-path", path]);
  return { mounts: [...mounts, runtime], command: [...loading, runtime.target] };
}

async function ownNode(): Promise<WorkerNode> {
  const { stdout } = await promisify(execFile)("ldd", [process.execPath], { env: { PATH: SYSTEM_PATH } });
  return lend(process.execPath, stdout.match(/\/.*(?= \(0x)/g) ?? []);
}

/** Where the worker's own Node is not for Linux, that of an image is copied out once. */
export async function nodeOfImage(engine: Engine, source: ImageSource, cache: string): Promise<WorkerNode> {
  const { id } = await readyImage(engine, source);
  const folder = join(cache, id.replace(":", "-"));
  if (!existsSync(folder)) {
    await mkdir(cache, { recursive: true });
    const draft = await mkdtemp(join(cache, "draft-"));
    const confined = ["--rm", "--network", "none", "--user", "0", "--volume", `${draft}:/out`];
    await ask(engine, ["run", ...confined, "--entrypoint", "/bin/sh", id, "-c", COPY_NODE])
      .then(() => rename(draft, folder).catch(expecting("ENOTEMPTY")))
      .finally(() => rm(draft, { recursive: true, force: true }));
  }
  const libraries = (await readdir(folder)).filter((name) => name !== "node").map((name) => join(folder, name));
  return lend(join(folder, "node"), libraries);
}

let own: Promise<WorkerNode> | undefined;

export function workerNode(engine: Engine, environment: Environment): Promise<WorkerNode> {
  if (process.platform !== "linux") return nodeOfImage(engine, DEFAULT_IMAGE, join(cacheFolder(environment), "node"));
  own ??= ownNode();
  return own;
}
