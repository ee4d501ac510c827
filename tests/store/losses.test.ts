// The files of a real server's store are harmed while it is stopped, as a bad disk or a bad copy would harm them.
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { following } from "../../services/base/signals.ts";
import { fruitScript } from "../client/judge/judging.ts";
import { isRunning, serversOf } from "../support/embedded-server.ts";
import { newProject, refusalOf } from "../support/project.ts";
import { filesIn } from "../support/scripted-agent.ts";
import { until } from "../support/wait.ts";

const USD = 0.25;
const tasks = ["tax/a", "law/b"];
const rubric = "criteria:\n  - text: It mentions apples.\n";
const files = Object.fromEntries(tasks.map((task) => [`tasks/${task}/grading/rubric.yaml`, rubric]));
const original = await newProject({ tasks, files });
const { agent } = original;
Object.assign(agent, { usd: USD, script: fruitScript });

/** A copy of a project as it is once its server has stopped. */
async function copyOf(source) {
  await until(() => !serversOf(source.path(".harness2")).some(isRunning), "the server to stop");
  const copy = await newProject({ tasks, agent });
  cpSync(source.directory, copy.directory, { recursive: true, filter: (path) => !path.endsWith(".sock") });
  const using = (use, options = {}) => copy.using(use, { run: "r", ...options });
  const block = (stream) => copy.path(".harness2/server/jetstream/HARNESS2/streams", stream, "msgs/1.blk");
  return { ...copy, using, log: block("H2_LOG_r"), grades: block("H2_GRADES") };
}

/** Where each message starts in a block, whose records begin with their length. */
function startsIn(block: string): number[] {
  const [bytes, starts] = [readFileSync(block), []];
  for (let at = 0; at < bytes.length; at += bytes.readUInt32LE(at) & 0x7fffffff) starts.push(at);
  return starts;
}

const halve = (block) => truncateSync(block, startsIn(block).at(startsIn(block).length / 2) + 50);
const cutAtMessage = (block) => truncateSync(block, startsIn(block).at(startsIn(block).length / 2));
/** As on a machine that has not driven the run, or in a home of the first release. */
const dropNotes = (project) =>
  [".harness2/heads", "runs/.heads"].map((at) => rmSync(project.path(at), { recursive: true }));

const { spend } = await original.run({ run: "r" });
const results = filesIn(original.path("runs/r"));
const finished = await copyOf(original);
const judged = await original.using(async (client) => {
  await client.judge();
  return { ...(await client.export("whole.tar")), usd: (await client.status()).spend.usd };
});

async function spendsNothing(client, sign, launches = ["run", "resume", "judge"]) {
  const calls = agent.calls.length;
  const { ok, faults } = await client.verify();
  assert.is(ok, false, faults.join());
  for (const launch of launches) assert.match(await refusalOf(client[launch]()), sign);
  assert.is(agent.calls.length, calls);
}

test("half a block lost: nothing spends, and once that is accepted the lost spend counts against the budget", async () => {
  const project = await copyOf(finished);
  halve(project.log);
  dropNotes(project);
  const warnings = [];
  await project.using(
    async (client) => {
      await spendsNothing(client, /has lost \d+ of the log's \d+ messages.*harness2 recover --run r/);
      assert.match(await refusalOf(client.export("cut.tar")), "is damaged");
      assert.match((await client.check()).find(({ ok }) => !ok).detail, "is damaged");
      const stop = following();
      const serving = client.serve({ signal: stop.signal });
      await until(() => warnings.some((line) => line.includes("is damaged")), "serve to refuse the run");
      stop.abort();
      await serving;
      assert.match((await project.cli(["verify"])).stdout, /^Run r is DAMAGED.*harness2 recover/s);
      assert.match((await project.cli(["recover"])).stderr, "pass --yes to accept the loss");
      assert.match((await project.cli(["recover", "--yes"])).stdout, "Recovered r.");
      assert.equal([(await client.verify()).faults, (await client.status()).spend.usd], [[], spend.usd]);

      const solver = { command: ["bash", "./agent.sh"], env: ["SCRIPT_ADDRESS"], maxUsd: USD };
      project.configure({ agents: { solver } });
      const calls = agent.calls.length;
      assert.is((await client.run({ budgetUsd: spend.usd })).status, "paused");
      assert.is(agent.calls.length, calls);
      const again = await client.run();
      assert.equal([again.status, again.spend.usd], ["done", spend.usd + USD * (agent.calls.length - calls)]);
      assert.equal([(await client.verify()).faults, (await client.recover()).status], [[], "whole"]);
    },
    { onWarning: (line) => warnings.push(line) },
  );
});

test("a tail cut at a message is found by the seal that it left, and an export mends a log with gaps", async () => {
  for (const [harm, sign] of [
    [cutAtMessage, "a seal of messages that the log lacks"],
    [halve, "has lost"],
  ]) {
    const project = await copyOf(finished);
    harm(project.log);
    dropNotes(project);
    await project.using(async (client) => {
      await spendsNothing(client, sign, ["run"]);
      await client.import(original.path("whole.tar"));
      assert.equal((await client.verify({ head: judged.head })).faults, []);
      assert.is((await client.run()).spend.newCalls, 0);
    });
    assert.equal(filesIn(project.path("runs/r")), results);
  }
});

test("a home put back from an older backup is found by the note beside the results", async () => {
  const project = await copyOf(finished);
  cpSync(original.path("runs"), project.path("runs"), { recursive: true });
  await project.using(async (client) => {
    await spendsNothing(client, /the log once reached message \d+, with \$\d/);
    assert.is((await client.recover({ confirm: () => false })).status, "declined");
    assert.is((await client.recover()).lostUsd, judged.usd - spend.usd);
    cpSync(original.path("runs"), project.path("runs"), { recursive: true });
    assert.is((await client.resume()).spend.usd, judged.usd, "a note from before the recovery is answered by it");
  });
});

test("lost grades stop the judge, and their cost stays in the ledger", async () => {
  const project = await copyOf(original);
  halve(project.grades);
  await project.using(async (client) => {
    await spendsNothing(client, "the grades lack verdicts");
    await client.recover();
    assert.is((await client.status()).spend.usd, judged.usd);
    const { status, newUsd } = await client.judge();
    assert.equal([status, newUsd > 0, (await client.status()).spend.usd], ["done", true, judged.usd + newUsd]);
    assert.equal((await client.verify()).faults, []);
  });
});

test("one unreadable message costs only its own task", async () => {
  const project = await copyOf(finished);
  const bytes = readFileSync(project.log);
  bytes[bytes.indexOf("call.reported", bytes.indexOf("h2.log.r.task.tax"))] ^= 1;
  writeFileSync(project.log, bytes);
  await project.using(async (client) => {
    await spendsNothing(client, "harness2 verify", ["resume"]);
    assert.is((await client.recover({ lostUsd: 7 })).lostUsd, 7);
    const calls = agent.calls.length;
    assert.is((await client.resume()).status, "done");
    assert.is(new Set(agent.calls.slice(calls).map(({ task }) => task)).size, 1);
    assert.equal((await client.verify()).faults, []);
  });
});

test("a log that is lost whole is not taken for a new run, and its results stay", async () => {
  const project = await copyOf(finished);
  rmSync(project.path(".harness2/server/jetstream/HARNESS2/streams/H2_LOG_r"), { recursive: true });
  await project.using(async (client) => {
    await spendsNothing(client, "the log once reached", ["run"]);
    const { status, lostUsd } = await client.recover();
    assert.equal([status, lostUsd], ["removed", spend.usd]);
    assert.match(await refusalOf(client.run()), "move the folder away");
  });
  assert.equal(filesIn(project.path("runs/r")), results);
});

test.run();
