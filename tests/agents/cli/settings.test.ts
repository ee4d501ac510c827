import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as assert from "uvu/assert";
import { loadAgent } from "../../../services/agents/registry.ts";
import { loadSettings } from "../../../services/launch/settings/settings.ts";
import { inOrder } from "../../support/model-server.ts";
import { needs } from "../../support/programs.ts";
import { newProject, refusalOf } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { CLIS, callCli, KEY } from "./clis.ts";

const test = needs("bwrap", "claude", "codex");

function settingsOf(solver, flags = {}) {
  const projectDirectory = scratch("settings");
  const configFile = join(projectDirectory, "harness2.yaml");
  writeFileSync(configFile, JSON.stringify({ agents: { solver } }));
  return loadSettings({ projectDirectory, configFile, environment: {} }, flags, projectDirectory);
}

test("--substrate sets the solver's kind, and the other roles follow it", async () => {
  for (const [substrate, kind] of Object.entries({ oc: "opencode", CX: "codex" })) {
    const { agents } = await settingsOf({ model: "openai/m" }, { substrate });
    assert.equal([agents.solver.kind, agents.selector.kind], [kind, kind]);
  }
});

test("settings that a CLI cannot honour are refused", async () => {
  const refused = [
    [{ kind: "claude-code", model: "openai/m" }, /cannot use this provider.*anthropic/],
    [{ kind: "codex" }, /no model is set/],
    [{ kind: "codex", model: "openai/m", maxOutputTokens: 9 }, /maxOutputTokens.*no effect/],
    [{ kind: "codex", model: "openai/m", gateway: false, maxUsd: 1 }, /maxUsd.*needs the gateway/],
    [{ kind: "codex", model: "openai/m", gateway: false, idleSeconds: 9 }, /idleSeconds.*needs the gateway/],
    [{ kind: "codex", model: "azure/m", gateway: false }, /gateway.*azure model needs/],
    [{ kind: "codex", model: "openai/m", api: "chat" }, /api.*only in the responses API/],
    [{ kind: "opencode", model: "openai/m", api: "chat" }, /api.*only in the responses API/],
    [{ kind: "claude-code", model: "anthropic/m", api: "responses" }, /api.*only for the providers/],
    [{ kind: "opencode", model: "openai/gpt-4o", effort: "low" }, /effort.*cannot reason/],
    [{ model: "openai/m", gateway: false }, /gateway.*no effect/],
  ];
  for (const [solver, message] of refused) assert.match(await refusalOf(settingsOf(solver)), message);
});

test("a context window is never refused, nor the API that a CLI speaks", async () => {
  const direct = { gateway: false, contextWindow: 50_000 };
  for (const solver of [
    { kind: "claude-code", model: "anthropic/m", ...direct },
    { kind: "codex", model: "openai/m", api: "responses", ...direct },
    { kind: "opencode", model: "openai-compatible/m", baseUrl: "http://127.0.0.1:9/v1", api: "chat", ...direct },
  ]) {
    assert.is((await settingsOf(solver)).agents.solver.contextWindow, 50_000);
  }
});

test("Codex reaches Azure through the gateway", async () => {
  const { ending, requests } = await callCli("codex", () => ({ text: "Done." }), { settings: { model: "azure/mine" } });
  assert.equal([ending, requests[0].headers["api-key"], requests[0].model], [{ kind: "finished" }, KEY, "mine"]);
});

test("a missing CLI, a missing sign-in and a mount over its settings are each named", async () => {
  const settings = { model: "openai/m", gateway: false, env: [], sandbox: "none", mounts: ["~/.codex"] };
  const problems = await (await loadAgent("codex")).missing(settings, { PATH: scratch("empty") });
  assert.match(problems.join("\n"), /npm install -g @openai\/codex@.*\n.*no sign-in.*\n.*would hide/);
});

test("check reports the version found and the one tested", async () => {
  const solver = { kind: "codex", model: "openai-compatible/m", baseUrl: "http://127.0.0.1:9/v1" };
  const project = await newProject({ settings: { sandbox: "auto", agents: { solver } } });
  assert.match((await project.cli(["check"])).stdout, /version \d+\.\d+\.\d+, tested with 0\.177\.3/);
});

test("without the gateway Codex signs in from a mounted file, and its events give the spend", async () => {
  const auth = join(scratch("sign-in"), "auth.json");
  writeFileSync(auth, JSON.stringify({ OPENAI_API_KEY: KEY }));
  const script = inOrder(CLIS.codex.shell("true"), { text: "Done." });
  const { ending, requests, spend } = await callCli("codex", script, { settings: { gateway: false, mounts: [auth] } });
  assert.equal([ending, requests[0].headers.authorization], [{ kind: "finished" }, `Bearer ${KEY}`]);
  assert.equal([spend.usd.toFixed(5), spend.inputTokens, spend.unknown], ["0.00148", 2000, false]);
});

test("without the gateway Claude Code's own events give the spend and the kind of failure", async () => {
  const given = { settings: { gateway: false, env: ["ANTHROPIC_API_KEY"] }, environment: { ANTHROPIC_API_KEY: KEY } };
  const { reply, spend } = await callCli("claude-code", () => ({ text: "Done." }), given);
  assert.equal([reply, spend.usd.toFixed(5), spend.unknown], ["Done.", "0.00074", false]);
  assert.is((await callCli("claude-code", () => ({ status: 401 }), given)).ending.failure, "credentials");
});

test("the gateway stops a CLI at maxTurns", async () => {
  const { ending, requests } = await callCli("codex", () => CLIS.codex.shell("true"), { settings: { maxTurns: 2 } });
  assert.equal([ending, requests.length], [{ kind: "stopped", limit: "maxTurns" }, 2]);
});

test("a Claude Code proposer can write and remove in the harness alone, and loads no instructions by reading", async () => {
  const cli = CLIS["claude-code"];
  const files = {
    "context/harness/old.md": "old",
    "context/harness/CLAUDE.md": "PLANTED_MARK",
    "context/harness/a.md": "a",
  };
  const script = inOrder(
    cli.read("context/harness/a.md"),
    cli.write("context/elsewhere.md", "no"),
    cli.write("context/harness/memory.md", "yes"),
    cli.shell("rm context/harness/old.md"),
    { text: "Done." },
  );
  const { steps, requests } = await callCli("claude-code", script, { role: "proposer", files });
  assert.equal(
    steps.flatMap(({ failed }) => failed ?? []),
    [false, true, false, false],
    JSON.stringify(steps),
  );
  assert.not.match(requests.at(-1).raw, "PLANTED_MARK");
});

test("a project's own hook may refuse what Claude Code asks, however long it takes", async () => {
  const answer = { hookEventName: "PermissionRequest", decision: { behavior: "deny", message: "REFUSED_MARK" } };
  const command = `sleep 0.5; echo '${JSON.stringify({ hookSpecificOutput: answer })}'`;
  const own = {
    permissions: { ask: ["Bash"] },
    hooks: { PermissionRequest: [{ hooks: [{ type: "command", command }] }] },
  };
  const { requests } = await callCli("claude-code", inOrder(CLIS["claude-code"].shell("seq 1"), { text: "Done." }), {
    files: { ".claude/settings.json": JSON.stringify(own) },
    project: { harness: scratch("harness"), isCheckout: false },
  });
  assert.match(requests.at(-1).toolResults[0], "REFUSED_MARK");
});

test.run();
