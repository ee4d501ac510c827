import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { serversOf } from "../support/embedded-server.ts";
import { until } from "../support/wait.ts";
import { callsIn, harness2, json, scriptedProject, start } from "./command-line.ts";

test("a task that is not ok gives exit 2 and says why", async () => {
  const { code, stdout } = await harness2(scriptedProject({ "exit-code": "9" }));
  assert.is(code, 2);
  assert.match(stdout, /tax\/a +base-failed.*Problems\n {2}tax\/a: /s);
});

test("the budget pauses with exit 3, and resume with a higher one finishes", async () => {
  const directory = scriptedProject();
  const { code, stdout } = await harness2(directory, "--budget-usd", "0.02");
  assert.is(code, 3);
  assert.match(stdout, /paused.*\$0\.02 of \$0\.02.*harness2 resume/s);
  assert.is((await json(directory, "resume", "--budget-usd", "1")).status, "done");
});

test("cancel from another process ends the run with exit 3", async () => {
  const directory = scriptedProject({ hold: "" });
  const { ended } = start(directory, []);
  await until(() => callsIn(directory).length > 0);
  assert.is((await json(directory, "cancel")).status, "cancelled");
  const { code, stderr } = await ended;
  assert.is(code, 3, stderr);
});

test("pause lets the calls under way finish", async () => {
  const directory = scriptedProject({ hold: "" });
  const { output, ended } = start(directory, []);
  await until(() => callsIn(directory).length > 0);
  const pausing = json(directory, "pause");
  await until(() => output.stderr.includes("[pausing]"));
  rmSync(join(directory, "hold"));
  const { status, spend } = await pausing;
  assert.equal([status, spend.unpricedCalls, (await ended).code], ["paused", 0, 3]);
});

test("a second Ctrl-C exits even while the server is frozen", async () => {
  const directory = scriptedProject({ hold: "" });
  const { child } = start(directory, []);
  await until(() => callsIn(directory).length > 0);
  const [server] = serversOf(join(directory, ".harness2"));
  process.kill(server, "SIGSTOP");
  try {
    await until(() => !child.kill("SIGINT"));
  } finally {
    process.kill(server, "SIGCONT");
  }
  assert.is(child.exitCode, 130);
});

test.run();
