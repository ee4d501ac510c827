import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { ATIF_VERSION, atifText } from "../../services/outputs/atif/format.ts";
import { AtifSteps } from "../../services/outputs/atif/steps.ts";
import { KEY, PRICE, USD_PER_REQUEST } from "../agents/builtin-calls.ts";
import { ARCHIVE, releasedProject } from "../release/released-run.ts";
import { harborPython, needsHarbor } from "../support/harbor-python.ts";
import { startModelServer } from "../support/model-server.ts";
import { collect, newProject, refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";

const VALIDATE = `
import json, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
errors = []
for text in json.load(sys.stdin):
    validator = TrajectoryValidator()
    errors.append([] if validator.validate(json.loads(text)) else validator.get_errors())
print(json.dumps(errors))`;
const SOLVING = [
  { text: "First a check.", tool: "delegate", args: { name: "checker", prompt: "CHECK_IT" } },
  { tool: "read", args: { path: "missing.txt" } },
  { tool: "write", args: { path: "output/answer.txt", content: "3" } },
  { text: "Saved." },
];
const CHECKING = [{ tool: "read", args: { path: "input/numbers.txt" } }, { text: "It adds up." }];

/** The text of every file that the tests have made, for Harbor. */
const texts = [];
function filesOf({ folder, trajectories }) {
  const own = trajectories.map(({ path }) => readFileSync(join(folder, path), "utf8"));
  texts.push(...own);
  return own.map((text) => JSON.parse(text));
}

test("a built-in solver's rollout has its tools, its subagent, its model and its measured spend", async () => {
  const server = await startModelServer(({ raw, toolResults }) => {
    return (raw.includes("Add up the numbers") ? SOLVING : CHECKING)[toolResults.length];
  });
  const model = "openai-compatible/scripted";
  const solver = { kind: "builtin", model, baseUrl: server.baseUrl, apiKeyEnv: "MODEL_KEY", price: PRICE };
  const command = { kind: "command", command: ["bash", "./agent.sh"], env: ["SCRIPT_ADDRESS"] };
  const project = await newProject({
    files: { "harness/subagents/checker.md": "---\ndescription: Checks.\n---\nCheck.\n" },
    settings: { agents: { solver, improver: command, selector: command } },
  });
  const environment = { ...project.environment(), MODEL_KEY: KEY };
  const written = await project
    .using(
      async (client) => {
        await client.run({}, {});
        const written = await client.exportTrajectories("für harbor", { task: "tax/a" });
        assert.match(await refusalOf(client.exportTrajectories("für harbor")), /is not empty/);
        return written;
      },
      { environment },
    )
    .finally(server.close);

  const { agent, steps, subagent_trajectories, final_metrics } = filesOf(written).find(
    ({ extra }) => extra.harness2.role === "solver",
  );
  assert.equal(agent, { name: "builtin", version: "unknown", model_name: model });
  assert.match(steps[0].message, /Add up the numbers/);
  const outline = ({ source, tool_calls, message }) => [source, tool_calls?.[0].function_name ?? message];
  assert.equal(steps.slice(1).map(outline), [
    ["agent", "delegate"],
    ["agent", "read"],
    ["agent", "write"],
    ["agent", "Saved."],
  ]);
  const [delegated, failed] = steps.slice(1, 3).map(({ observation }) => observation.results[0]);
  const [checker] = subagent_trajectories;
  assert.equal(delegated.subagent_trajectory_ref, [{ trajectory_id: checker.trajectory_id }]);
  assert.equal([delegated.content, failed.extra], ["It adds up.", { failed: true }]);
  assert.equal(checker.steps.map(outline), [
    ["user", "CHECK_IT"],
    ["agent", "read"],
    ["agent", "It adds up."],
  ]);
  const requests = SOLVING.length + CHECKING.length;
  assert.equal(
    [final_metrics.total_prompt_tokens, final_metrics.total_completion_tokens],
    [1000 * requests, 50 * requests],
  );
  assert.is(final_metrics.total_cost_usd.toFixed(6), (requests * USD_PER_REQUEST).toFixed(6));
});

test("a judged run of the first release gives a file for each reported attempt, and none for a judge", async () => {
  const client = await releasedProject().connect();
  try {
    await client.import(ARCHIVE);
    const files = filesOf(await client.exportTrajectories(scratch("atif")));
    const reports = await collect(client.events({ type: "call.reported,call.refused" }));
    const ran = reports.filter(({ data }) => data.transcript);
    assert.ok(ran.length > 20);
    assert.equal(
      files.map(({ final_metrics }) => final_metrics.total_cost_usd).sort(),
      ran.map(({ data: { spend } }) => (spend.unknown ? undefined : spend.usd)).sort(),
    );
    assert.not.ok(files.some(({ extra }) => extra.harness2.role === "judge"));
  } finally {
    await client.close();
  }
});

test("subagents that overlap or answer late find their calls, and odd steps stay readable", () => {
  const steps = new AtifSteps("run", undefined);
  const tool = (name, input) => ({ type: "tool", name, input, output: "cut \ud83d, not \\ud83d", failed: false });
  for (const step of [
    tool("spawn_agent", '{"agent_type":"late","message":"Go."}'),
    ...["a", "b", "a"].map((by) => ({ type: "text", text: by, by })),
    tool("Agent", '{"subagent_type":"b"}'),
    tool("Agent", '{"subagent_type":"a"}'),
    tool("bash", "not JSON"),
    { type: "text", text: "late", by: "late" },
    ...["one\n", "two\n"].map((text) => ({ type: "output", text })),
  ])
    steps.add(step);
  const agent = { name: "codex", version: "unknown" };
  texts.push(atifText({ schema_version: ATIF_VERSION, trajectory_id: "run", agent, ...steps.finish() }));
  const { steps: own, subagent_trajectories: subagents } = JSON.parse(texts.at(-1));
  const saidFor = ({ observation: { results } }) =>
    subagents
      .find(({ trajectory_id }) => trajectory_id === results[0].subagent_trajectory_ref[0].trajectory_id)
      .steps.map(({ message }) => message);
  assert.equal(own.slice(1, 4).map(saidFor), [["Go.", "late"], ["b"], ["a", "a"]]);
  assert.equal(own[4].tool_calls[0].arguments, { input: "not JSON" });
  assert.equal([own[4].observation.results[0].content, own[5].message], ["cut \ufffd, not \\ud83d", "one\ntwo\n"]);
});

test.run();

const withHarbor = needsHarbor();

withHarbor("Harbor's validator accepts all of those, and refuses a broken one", async () => {
  assert.ok(texts.length > 20);
  const input = JSON.stringify([texts[0].replace('"step_id": 1', '"step_id": 7'), ...texts]);
  const [broken, ...errors] = JSON.parse((await execa(harborPython(), ["-c", VALIDATE], { input })).stdout);
  assert.equal(errors.flat(), []);
  assert.match(broken[0], /step_id/);
});

withHarbor.run();
