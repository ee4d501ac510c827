import { existsSync, readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { FORMAT_VERSION } from "../../events/message.ts";
import { reportPage } from "../../services/outputs/report/page.ts";
import { evalProject, idsUpTo } from "../client/eval/evals.ts";
import { SCRIPTED } from "../support/project.ts";
import { withViewer } from "../viewer/browser.ts";

const IDS = idsUpTo(5);
const settings = { agents: { solver: { ...SCRIPTED, maxUsd: 0.1 } } };
const { project } = await evalProject(IDS, { good: IDS, bad: [] }, { settings });
project.agent.usd = 0.1;
const FILES = ["--markdown", "out/summary.md", "--junit", "out/junit.xml"];
const GATE = ["eval", "--harness", "bad", "--against", "good", "--repeats", "1", "--fail-on", "worse"];
const read = (name: string) => readFileSync(project.path("out", name), "utf8");

test("a file that cannot be written is refused before any call, and the others are not left behind", async () => {
  const refusals = {
    good: "is a folder",
    "agent.sh/junit.xml": "agent.sh: ",
    "./new.md": "is also the --markdown file",
  };
  for (const [path, problem] of Object.entries(refusals)) {
    const { exitCode, stderr } = await project.cli([...GATE, "--markdown", "new.md", "--junit", path]);
    assert.is(exitCode, 1);
    assert.match(stderr, problem);
  }
  assert.equal([project.agent.calls.length, existsSync(project.path("new.md"))], [0, false]);
});

test("equal harnesses have a plan, a result and both files", async () => {
  const same = ["eval", "--harness", "good", "--against", "good"];
  assert.match((await project.cli([...same, "--dry-run"])).stdout, "the two harnesses are the same");
  const { exitCode, stdout } = await project.cli([...same, ...FILES]);
  assert.equal([exitCode, read("summary.md")], [0, `## ${stdout}\n`]);
  assert.match(stdout, /^Unchanged: /);
  assert.match(read("junit.xml"), 'tests="1" failures="0" errors="0"');
});

test("a pause writes both files, and resume and status then give the gate's result", async () => {
  const paused = await project.cli([...GATE, ...FILES, "--budget-usd", "0.35"]);
  assert.is(paused.exitCode, 3, paused.stderr);
  assert.match(paused.stderr, /Grading comes on top.*\n.*own grading decides.\nThese tasks .* would show 5 points/);
  assert.match(read("summary.md"), /^## No verdict yet: .*raise --budget-usd/);
  assert.match(read("junit.xml"), 'failures="0" errors="1"');

  const resumed = await project.cli(["resume", "--budget-usd", "5"]);
  assert.is(resumed.exitCode, 4, resumed.stderr);
  assert.match(resumed.stderr, "Judging 10 questions");
  assert.match(resumed.stdout, /^Worse: bad loses to good\n.*Tasks that broke.*runs\/tasks-eval\/tasks\/sums\/t5/s);
  assert.match(resumed.stdout, / in 20 calls, 10 of them for grading\./);
  const status = await project.cli(["status"]);
  const upToSpend = ({ stdout }) => stdout.split("Spent:")[0].replace(/oldest .* old/g, "");
  assert.equal([status.exitCode, upToSpend(status)], [0, upToSpend(resumed)]);
});

test("events prints and filters compare's own event, and the schema fits every event", async () => {
  const { stdout } = await project.cli(["events", "--type", "sides.compared"]);
  assert.is(stdout.match(/sides.compared .* delivered 1 of 1 against 1 of 1$/gm).length, IDS.length);
  const ajv = new Ajv2020({ allowUnionTypes: true });
  const isValid = ajv.compile(JSON.parse(readFileSync("docs/events.schema.json", "utf8")));
  const envelope = { version: FORMAT_VERSION, method: { name: "compare", version: 1 }, time: 0, previous: null };
  for (const { task, type, data } of await project.events()) {
    assert.ok(isValid({ ...envelope, task, events: [{ type, ...data }] }), type);
  }
});

test("report speaks of no base, and runs and the viewer list an eval", () =>
  withViewer(project, async (url, client) => {
    const { stdout } = await project.cli(["report"]);
    assert.match(stdout, "candidate (vs baseline)");
    for (const text of [stdout, reportPage(await client.report()).split("<article")[1]])
      assert.not.match(text, /\bbases?\b|k = /i);
    assert.equal(
      (await client.runs()).map(({ status }) => status),
      ["done"],
    );
    const cookie = (await fetch(url, { redirect: "manual" })).headers.get("set-cookie").split(";")[0];
    const { items } = await (await fetch(new URL("/api/runs", url), { headers: { cookie } })).json();
    assert.equal([items[0].run, items[0].problem], ["tasks-eval", undefined]);
  }));

test.run();
