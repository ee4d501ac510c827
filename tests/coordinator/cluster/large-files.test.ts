import { createHash, randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { until } from "../../support/wait.ts";
import { isolatedSuite } from "./hosts.ts";
import { singleServer } from "./servers.ts";
import { newTeam } from "./team.ts";

const test = isolatedSuite();
const MEGABYTE = 2 ** 20;
const INPUT_MEGABYTES = 200;
const TRAJECTORY_MEGABYTES = 50;
const LINE = /[0-9a-f]{1023}/g;
/** Garbage that awaits collection hides 50 MB in a peak, so the heap is also kept too small to hold them. */
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=48 --max-semi-space-size=2" };
const LIMIT_MS = 200_000;

const digest = (bytes) => createHash("sha256").update(bytes).digest("hex");

test("a 200 MB input and a 50 MB trajectory cross machines without being held in memory", async () => {
  const server = await singleServer();
  const team = await newTeam(server.access, { tasks: ["tax/a"], leaseSeconds: 30, variables: SMALL_HEAP });
  const input = team.project.path("tasks/tax/a/input/large.bin");
  for (let count = 0; count < INPUT_MEGABYTES; count++) appendFileSync(input, randomBytes(MEGABYTE));
  const lines = Array.from({ length: TRAJECTORY_MEGABYTES * 1024 }, () => randomBytes(512).toString("hex").slice(1));
  const [solver, proposer] = await Promise.all(["solver", "proposer"].map((role) => team.addWorker(1, role)));
  const launcher = team.launcher("--concurrency", "0");
  const idle = solver.program.peakMegabytes();

  let printed = false;
  team.agent.script = ({ role }) => {
    // The run is left at the first proposer, which is given both.
    if (role === "proposer") return new Promise(() => {});
    if (printed) return undefined;
    printed = true;
    return { reply: `${lines.join("\n")}\n` };
  };
  const programs = {
    launcher: launcher.program,
    serve: server.serve,
    solver: solver.program,
    proposer: proposer.program,
  };
  const { workspace } = await until(
    () => {
      for (const program of Object.values(programs)) assert.ok(program.isRunning(), program.output);
      return team.agent.calls.find(proposer.runs);
    },
    "a proposer",
    LIMIT_MS,
  );

  assert.is(digest(readFileSync(join(workspace, "context/source/large.bin"))), digest(readFileSync(input)));
  const rollouts = join(workspace, "context/rollouts");
  const shown = readdirSync(rollouts).flatMap((name) => readFileSync(join(rollouts, name), "utf8").match(LINE) ?? []);
  assert.is(digest(shown.join()), digest(lines.join()));
  for (const [name, program] of Object.entries(programs)) {
    const peak = program.peakMegabytes();
    console.log(`${name}: ${peak} MB at its peak; an idle worker holds ${idle} MB`);
    assert.ok(peak - idle < INPUT_MEGABYTES * 0.75, `the ${name} grew from ${idle} to ${peak} MB`);
  }
  await team.observer.close();
});

test.run();
