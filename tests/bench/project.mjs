import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { writeProject } from "./workload.mjs";

export const CLI = fileURLToPath(new URL("../../dist/services/cli/main.js", import.meta.url));
const ENGINE = fileURLToPath(new URL("engine.mjs", import.meta.url));

/** A variable such as NODE_EXTRA_CA_CERTS slows every start of Node, which would flatter a ratio. */
const { PATH, HOME, TMPDIR, HARNESS2_NATS_SERVER } = process.env;
export const BARE = { env: { PATH, HOME, TMPDIR, HARNESS2_NATS_SERVER }, extendEnv: false };

/** Stores lie in the checkout, since the temporary folder may be in memory, where a sync costs nothing. */
export function folderOnDisk() {
  const scratch = fileURLToPath(new URL(".scratch/", import.meta.url));
  mkdirSync(scratch, { recursive: true });
  return mkdtempSync(join(scratch, "harness2-bench-"));
}

/** Lends `use` a fresh project, whose server is up. */
export async function withProject(workload, use) {
  const directory = folderOnDisk();
  const staying = [];
  const start = (action, changes) => {
    const args = [...process.execArgv, ENGINE, action, JSON.stringify({ ...workload, ...changes })];
    return execa(process.execPath, args, { ...BARE, cwd: directory, stderr: "inherit" });
  };
  const project = {
    directory,
    measure: async (action, changes = {}) => JSON.parse((await start(action, changes)).stdout),
    async keep(action, changes = {}) {
      const child = start(action, changes);
      staying.push(child);
      await Promise.race([once(child.stdout, "data"), child]);
    },
    async release() {
      for (const child of staying) child.stdin.end();
      await Promise.all(staying.splice(0));
    },
  };
  try {
    writeProject(directory, workload);
    await project.keep("hold");
    return await use(project);
  } finally {
    await project.release();
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  }
}

export const runOnce = (workload) => withProject(workload, (project) => project.measure("run"));

/** The coordinator has a process to itself, and each worker another. */
export async function runOnWorkers(project, workers, action = "run") {
  await Promise.all(Array.from({ length: workers }, () => project.keep("work")));
  return project.measure(action, { slots: 0 });
}
