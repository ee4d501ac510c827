import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { scratch } from "../support/scratch.ts";
import { assertRefused, callsIn, harness2, json, scriptedProject, start } from "./command-line.ts";

const STEERING = /(?!\n)\p{Cc}/u;
const ODD_TASK = "tax/b é.*>";
const directory = scriptedProject({ [`tasks/${ODD_TASK}/task.md`]: "Add the other figures." });

test("what init writes passes check once there is a key", async () => {
  const parent = scratch();
  assert.ok((await json(parent, "init", "my project")).written.includes("harness2.yaml"));
  const args = ["--config", "my project/harness2.yaml", "check"];
  const without = await harness2(parent, ...args);
  assert.is(without.code, 1);
  assert.match(without.stdout, /FAILED.*ANTHROPIC_API_KEY/);
  const keyed = await start(parent, args, { env: { ANTHROPIC_API_KEY: "made-up" } }).ended;
  assert.is(keyed.code, 0, keyed.stdout + keyed.stderr);
});

test("check --live finds an agent that cannot answer, which a plain check passes", async () => {
  const broken = scriptedProject({ "exit-code": "1" });
  assert.ok((await json(broken, "check")).every(({ name, ok, detail }) => name && ok && detail));
  assert.equal(callsIn(broken), []);
  assert.is((await harness2(broken, "check", "--live")).code, 1);
  assert.ok(callsIn(broken).length > 0);
});

test("--dry-run plans and calls nothing", async () => {
  const { tasks } = await json(directory, "run", "--dry-run", "--only-tasks", "a", "--only-tasks", ODD_TASK);
  assert.equal(
    tasks.map(({ id, action }) => `${id} ${action}`),
    ["tax/a will run", `${ODD_TASK} will run`],
  );
  assert.equal(callsIn(directory), []);
});

test("--domains-at-once and its older name --workers both reach the launch", async () => {
  const pinnedBy = async (flag, count) => {
    const own = scriptedProject();
    await json(own, "run", flag, count);
    return (await json(own, "events", "--type", "launch.started")).data.pins.domainsAtOnce;
  };
  assert.equal(await Promise.all([pinnedBy("--domains-at-once", "2"), pinnedBy("--workers", "3")]), [2, 3]);
});

test("run is the default command: the plan and plain progress on stderr, JSON alone on stdout", async () => {
  const { code, stdout, stderr } = await harness2(directory, "--json", "--run", "pilot", "--max-tasks", "1");
  assert.is(code, 0, stderr + stdout);
  assert.match(stderr, /^Plan for pilot: 1 task \(1 will run\)\n.*\ntax\/a: ok\n/s);
  assert.not.match(stderr, STEERING);
  const { run, status, spend, tasks } = JSON.parse(stdout);
  assert.equal([run, status, spend.usd, spend.newUsd], ["pilot", "done", callsIn(directory).length / 100, spend.usd]);
  const [{ id, reused, modes }] = tasks;
  assert.equal([id, reused, modes.parallel.lesson], ["tax/a", false, true]);
  assert.is(
    readFileSync(join(directory, "runs/pilot", modes.parallel.selection.output, "answer.txt"), "utf8"),
    "answer\n",
  );
});

test("a pilot grows with --extend, and keeps its finished work", async () => {
  const before = callsIn(directory).length;
  const { tasks } = await json(directory, "run", "--run", "pilot", "--extend");
  assert.equal(
    tasks.map(({ id, reused }) => [id, reused]),
    [
      ["tax/a", true],
      [ODD_TASK, false],
    ],
  );
  assert.equal(
    callsIn(directory)
      .slice(before)
      .filter((call) => call.endsWith("tax/a")),
    [],
  );
  assert.equal((await json(directory, "status")).tasks, tasks);
});

test("a model's escapes reach the terminal as text, and JSON whole", async () => {
  const [shown, listed] = await Promise.all([
    harness2(directory, "library", "show", "a"),
    harness2(directory, "library", "list", "--json"),
  ]);
  assert.match(shown.stdout, "Add twice.");
  assert.not.match(shown.stdout + listed.stdout, STEERING);
  assert.equal(
    JSON.parse(listed.stdout).map(({ task }) => task),
    ["tax/a", ODD_TASK],
  );
});

test("a retired lesson shows in the list and in the plan", async () => {
  await json(directory, "library", "retire", "tax/a");
  const [lessons, plan] = await Promise.all([
    json(directory, "library"),
    harness2(directory, "plan", "--run", "pilot"),
  ]);
  assert.equal(
    lessons.map(({ retired }) => retired),
    [true, false],
  );
  assert.match(plan.stdout, /tax\/a +reused.*will run.*the lesson of tax\/a/s);
});

test("a closed stdout is no error", async () => {
  const { child, ended } = start(directory, ["status"]);
  child.stdout.destroy();
  assert.equal(await ended, { code: 0, stdout: "", stderr: "" });
});

test("delete needs a known run and a yes", async () => {
  const [mistyped, unasked] = await Promise.all(["pilto", "pilot"].map((run) => harness2(directory, "delete", run)));
  assertRefused(mistyped, /did you mean "pilot"/);
  assertRefused(unasked, /--yes/);
  assert.equal(
    (await json(directory, "runs")).map(({ run, tasks }) => [run, tasks]),
    [["pilot", 2]],
  );
  assert.equal(await json(directory, "delete", "pilot", "--yes"), { run: "pilot", deleted: true });
  assert.equal(await json(directory, "runs"), []);
  assert.not.ok(existsSync(join(directory, "runs", "pilot")));
});

test.run();
