import {
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadCheckpoint } from "../../services/store/journal/checkpoint.ts";
import { loadPast, loadRun } from "../../services/store/journal/stored-run.ts";
import { standIn } from "../bench/workload.mjs";
import { withStore } from "../support/damage.ts";
import { newServedProject } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/wait.ts";

const tasks = Array.from({ length: 14 }, (_, index) => `d${index % 7}/t${index}`);
const project = await newServedProject({ tasks, settings: { k: 2 } });
const file = project.path(".harness2/checkpoints/r");
const using = (use) => project.using(use, { run: "r", agents: { command: standIn({}) } });
const comparable = ({ record: { run, interned, ...record } }) => ({
  ...record,
  value: run.snapshot.value,
  context: run.snapshot.context,
});

test("a checkpoint and the rest of the log give the record that the whole log gives", async () => {
  await using((client) => client.run());
  const { last } = await loadCheckpoint(file);
  project.write("tasks/d0/t7/task.md", "Another request.\n");
  assert.is((await using((client) => client.run())).spend.newCalls, 16);
  assert.equal((await loadCheckpoint(file)).last, last);
  await withStore(project, async (store) => {
    assert.equal(comparable(await loadRun(store, "r")), comparable(await loadPast(store, "r")));
  });
});

/** With this flag the command line loads its modules one by one, as the library does. */
const UNPACKED = "--no-experimental-require-module";

test("one that other code saved is dropped", async () => {
  const root = scratch("changed");
  for (const part of ["package.json", "dist"]) cpSync(part, join(root, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(root, "node_modules"));
  const options = { cwd: project.directory, env: project.environment() };
  const freeCalls = async (...flags: string[]) => {
    const words = [...flags, join(root, "dist/services/cli/main.js"), "status", "--json"];
    return JSON.parse((await execa(process.execPath, words, options)).stdout).spend.freeCalls;
  };
  const change = (path: string, to: string) =>
    writeFileSync(path, readFileSync(path, "utf8").replace("usd === 0 ? 1 : 0", to));
  const saved = readFileSync(file);
  assert.ok((await freeCalls()) > 0);
  const { ino } = lstatSync(file);
  assert.ok((await freeCalls(UNPACKED)) > 0);
  assert.is(lstatSync(file).ino, ino, "the same code keeps it, packed or not");
  change(join(root, "dist/services/cli/packed.cjs"), "usd === 0 ? 0 : 0");
  assert.is(await freeCalls(), 0);
  change(join(root, "dist/services/projections/spend.js"), "usd === 0 ? 2 : 0");
  assert.ok((await freeCalls(UNPACKED)) > 0);
  writeFileSync(file, saved);
});

test("one that is damaged, cut, missing or of an earlier run of that name changes nothing", async () => {
  const status = () => using(async (client) => (await client.status()).tasks);
  const [expected, saved] = [await status(), readFileSync(file)];
  const flipped = saved.map((byte, index) => (index === saved.length - 9 ? byte ^ 1 : byte));
  for (const harm of [
    () => writeFileSync(file, flipped),
    () => truncateSync(file, saved.length >> 1),
    () => rmSync(file),
  ]) {
    harm();
    assert.is(await loadCheckpoint(file), undefined);
    assert.equal(await status(), expected);
  }
  await using((client) => client.delete("r"));
  assert.not(existsSync(file));
  await using((client) => client.run({ maxTasks: 1, onlyDomains: "d1" }));
  writeFileSync(file, saved);
  assert.equal(
    (await status()).map(({ id, cost }) => [id, cost.usd]),
    [["d1/t1", 0]],
  );
  assert.is((await using((client) => client.status())).spend.calls, 16);
});

test("a workspace's files are its own: none is a link, and all are gone when the run ends", async () => {
  const seen = [];
  const other = await newServedProject({ tasks: ["tax/a", "tax/b"] });
  other.agent.script = ({ workspace }) => {
    const entries = readdirSync(workspace, { recursive: true }).map((path) => lstatSync(join(workspace, path)));
    seen.push({
      workspace,
      isOwn: entries.every((entry) => entry.isDirectory() || (entry.isFile() && entry.nlink === 1)),
    });
  };
  await other.run();
  assert.equal(
    seen.map(({ isOwn }) => isOwn),
    Array(16).fill(true),
  );
  await until(() => !seen.some(({ workspace }) => existsSync(join(workspace, "../.."))), "the folders to be removed");
});

test.run();
