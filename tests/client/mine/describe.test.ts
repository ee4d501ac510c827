import { test } from "uvu";
import * as assert from "uvu/assert";
import { descriptionIn } from "../../../services/launch/mine/description.ts";
import { project, refused } from "../../launch/settings/project.ts";
import { startModelServer } from "../../support/model-server.ts";
import { newHistory, reasonsOf } from "./history.ts";

const MODEL = "anthropic/claude-sonnet-4-6";

test("the improver reads each file that its prompt names, and no commit is paid for twice", async () => {
  let isDown = true;
  const model = await startModelServer(({ prompt, toolResults }) => {
    if (isDown) return { status: 401 };
    const paths = prompt.match(/context\/\w+\.\w+/g);
    const usage = { input: 1_000, output: 100 };
    if (toolResults.length === 0) return { calls: paths.map((path) => ({ tool: "read", args: { path } })), usage };
    const isFit = toolResults[0].includes("Add b");
    return { text: isFit ? "So.<request>b is missing</request>" : "<unfit>It pins a snapshot.</unfit>", usage };
  });
  try {
    const history = newHistory();
    history.fix("a");
    history.fix("b");
    const agents = { solver: { command: ["false"] }, improver: { model: MODEL, baseUrl: model.baseUrl } };
    history.configure({ agents, prices: { [MODEL]: { input: 10, output: 100 } } });
    const paused = await history.mine({ describe: true });
    assert.equal([paused.status, paused.dropped, history.text()], ["paused", [], ""]);
    isDown = false;

    const { kept, dropped, spend } = await history.mine({ describe: true });
    assert.equal([history.rows(), kept[0].request], [kept, "b is missing"]);
    assert.match(dropped[0].detail, "It pins a snapshot.");
    assert.equal([spend.now.usd, spend.now.calls, history.checks()], [0.08, 2, 8]);
    const [message, tests, failure, change] = model.requests.find(({ toolResults }) => toolResults.length).toolResults;
    assert.match(message, "Add b");
    assert.match(tests, "+grep yes src/b");
    assert.match(failure, /^The command exited with code 1\.\nyes\n.*src\/b: No such file/s);
    assert.equal([/\+yes/.test(change), /test\/b/.test(change)], [true, false]);

    history.configure({ agents, repo: { checkSeconds: 99 } });
    const again = await history.mine({ describe: true, file: "other.jsonl" });
    assert.equal([again.kept, again.spend.now.calls, again.spend.total.usd], [kept, 0, 0.08]);
  } finally {
    await model.close();
  }
});

test("a budget counts earlier minings, and a command agent gets the user's own prompt", async () => {
  const history = newHistory();
  for (const name of ["a", "b"]) history.fix(name);
  const agent = `echo '{"usd": 0.4}' > "$HARNESS2_USAGE_FILE"; echo "<request>$(cat) $(cat context/message.txt)</request>"`;
  project({ "agent.sh": agent, "own/describe.md": "Own words:" }, history.directory);
  const solver = { command: ["sh", "./agent.sh"] };
  history.configure({ agents: { solver }, budgetUsd: 0.6 });
  await refused(history.mine({ describe: true }), /agents\.improver: a budget needs the most/);
  history.configure({ agents: { solver: { ...solver, maxUsd: 0.5 } }, budgetUsd: 0.6, prompts: "own" });
  for (const calls of [1, 0]) {
    const { status, reason, spend } = await history.mine({ describe: true });
    assert.equal([status, spend.now.calls, spend.total.usd], ["paused", calls, 0.4]);
    assert.match(reason, "raise --budget-usd");
  }
  assert.equal(reasonsOf(await history.mine({ describe: true, budgetUsd: 1 })), ["no-parent"]);
  assert.equal(
    history.rows().map(({ request }) => request),
    ["Own words: Add b", "Own words: Add a"],
  );
});

test("a request that quotes the solution is refused, and one that quotes the manual is not", () => {
  const lines = [1, 2, 3].map((n) => `const remainder${n} = total % divisor${n};`);
  const diffOf = (path) =>
    `diff --git a/${path} b/${path}\n+++ b/${path}\n${lines.map((line) => `+  ${line}\n`).join("")}`;
  const read = (path, reply) => descriptionIn(reply, { "change.diff": diffOf(path), "tests.diff": "" });
  const quoting = `<request>${lines.join("\n")}</request>`;
  assert.match(read("sum.js", quoting).detail, "quoted 3 lines");
  assert.ok(read("README.md", quoting).request);
  assert.match(read("sum.js", "<request>cut short").detail, "no <request>");
});

test.run();
