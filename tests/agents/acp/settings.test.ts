import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { loadAgent } from "../../../services/agents/registry.ts";
import { untakenParts } from "../../../services/agents/untaken.ts";
import { solverProfile } from "../../../services/launch/refine/solver-profile.ts";
import { loadSettings } from "../../../services/launch/settings/settings.ts";
import { refusalOf } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { PORTABLE } from "../cli/surroundings.ts";

async function solverOf(changes) {
  const projectDirectory = scratch("settings");
  const configFile = join(projectDirectory, "harness2.yaml");
  const solver = { kind: "acp", command: ["mine"], model: "openai/m", ...changes };
  writeFileSync(configFile, JSON.stringify({ agents: { solver } }));
  return (await loadSettings({ projectDirectory, configFile, environment: {} }, {}, projectDirectory)).agents.solver;
}

test("settings that cannot be honoured are refused", async () => {
  for (const [changes, message] of [
    [{ command: undefined }, /command.*is missing/],
    [{ model: undefined }, /no model is set/],
    [{ model: "bedrock/m" }, /cannot use this provider/],
    [{ command: ["npx", "@google/gemini-cli@0.72.0"] }, /Gemini CLI cannot use this provider.*google/],
    [{ effort: "low" }, /effort.*cannot be passed/],
    [{ gateway: false, maxUsd: 1 }, /maxUsd.*needs the gateway/],
    [{ kind: "command", variables: { A: "b" } }, /variables.*kind: acp/],
    [{ variables: { MY_API_KEY: "pasted" } }, /MY_API_KEY.*would store a secret/],
    [{ variables: ["A"] }, /must be pairs/],
    [{ homeFiles: { "a/../../b": "" } }, /path in the agent's home/],
    [{ homeFiles: { "/a": "" } }, /path in the agent's home/],
    [{ homeFiles: { "a.json": { b: 1 } } }, /must be text/],
  ])
    assert.match(await refusalOf(solverOf(changes)), message);
  assert.equal((await solverOf({ homeFiles: { "~/.a/b": "c" } })).homeFiles, { ".a/b": "c" });
});

test("it names the programs that it needs, and how to get a missing one", async () => {
  const [agent, solver] = [await loadAgent("acp"), await solverOf({ command: ["pi-acp"] })];
  assert.equal([agent.programs(solver), agent.programs({ command: ["./mine"] })], [["pi-acp", "pi"], []]);
  const missing = await agent.missing({ ...solver, sandbox: "none" }, { PATH: "" });
  assert.match(missing.join(), /npm install -g pi-acp.*OPENAI_API_KEY is not set/);
});

test("the user and the editors are told what the agent cannot take", async () => {
  const harness = new Map(Object.entries(PORTABLE).map(([path, text]) => [path, Buffer.from(text)]));
  const [unknown, gemini] = [await solverOf({}), await solverOf({ command: ["gemini"], model: "google/m" })];
  assert.match(untakenParts(harness, unknown).join(), /the hooks PreToolUse; the subagents checker$/);
  assert.match(untakenParts(harness, gemini).join(), /the hooks PreToolUse$/);
  const offered = [unknown, gemini].map((solver) => solverProfile(solver, harness, undefined).components.join());
  assert.equal(offered, ["skills,scripts", "skills,scripts,subagents"]);
});

test.run();
