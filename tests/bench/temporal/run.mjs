import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { folderOnDisk } from "../project.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const MAX_START_TRIES = 100;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Undefined when `temporal` is not on PATH. */
export async function temporalVersion() {
  return (await execa("temporal", ["--version"], { reject: false })).stdout || undefined;
}

/** On a fresh development server with a file database. */
export async function runOnTemporal(workload) {
  if (!existsSync(join(HERE, "node_modules"))) await execa("npm", ["install", "--no-package-lock"], { cwd: HERE });
  const [directory, port] = [folderOnDisk(), await freePort()];
  const address = `127.0.0.1:${port}`;
  const flags = [
    "--headless",
    "--ip",
    "127.0.0.1",
    "--port",
    `${port}`,
    "--db-filename",
    join(directory, "temporal.db"),
  ];
  const server = execa("temporal", ["server", "start-dev", ...flags], { reject: false, stdio: "ignore" });
  try {
    const isUp = async () =>
      !(await execa("temporal", ["workflow", "count", "--address", address], { reject: false })).failed;
    for (let tries = 0; tries < MAX_START_TRIES && !(await isUp()); tries++) await sleep(200);
    const { stdout } = await execa(process.execPath, ["engine.mjs", address, JSON.stringify(workload)], { cwd: HERE });
    return JSON.parse(stdout.split("\n").at(-1));
  } finally {
    server.kill();
    await server;
    rmSync(directory, { recursive: true, force: true });
  }
}
