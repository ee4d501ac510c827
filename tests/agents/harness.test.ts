import { existsSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { KEY, runBuiltin, useTools } from "./builtin-calls.ts";

const SKILL = { "harness/skills/sums/SKILL.md": "\uFEFF---\r\ndescription: SKILL-CUE\r\n---\r\nSKILL-BODY\r\n" };
const SUBAGENT = { "harness/subagents/checker.md": "---\ndescription: SUBAGENT-CUE\n---\nSUBAGENT-BODY\n" };

function hook(event, matcher, command, timeout) {
  const hooks = { [event]: [{ matcher, hooks: [{ type: "command", command, timeout }] }] };
  return { "harness/hooks.json": JSON.stringify({ hooks }) };
}

test("the four always-on files are in every request, in order", async () => {
  const names = ["system", "guardrails", "memory", "tools"];
  const files = Object.fromEntries(names.map((name) => [`harness/${name}.md`, `MARK-${name}\n`]));
  const { requests } = await useTools([["list"]], { files });
  const marks = names.map((name) => `MARK-${name}`);
  assert.equal(
    requests.map(({ system }) => system.match(/MARK-\w+/g)),
    [marks, marks],
  );
});

test("a skill's description is always shown, and its body only once loaded", async () => {
  const { requests } = await useTools(
    [
      ["skill", { name: "sums" }],
      ["skill", { name: "other" }],
    ],
    { files: SKILL },
  );
  assert.match(requests[0].system, "sums: SKILL-CUE");
  assert.not.match(requests[0].raw, "SKILL-BODY");
  assert.match(requests[2].toolResults[0], "SKILL-BODY");
  assert.match(requests[2].toolResults[1], "Available: sums");
});

test("scripts and skills' helpers are listed and run, though saved without the executable bit", async () => {
  const files = { ...SKILL, "harness/scripts/a.sh": "echo RAN-A", "harness/skills/sums/scripts/b.sh": "echo RAN-B" };
  const command = "harness/scripts/a.sh && harness/skills/sums/scripts/b.sh";
  const { requests } = await useTools([["bash", { command }]], { files });
  assert.match(requests[0].system, "harness/scripts/a.sh");
  assert.equal(requests[1].toolResults, ["RAN-A\nRAN-B\n"]);
});

test("a subagent works in its own context, under the hooks, at the call's expense", async () => {
  const { requests, reply, uses, spend, read } = await runBuiltin(
    ({ system, toolResults }) =>
      (system.includes("SUBAGENT-BODY")
        ? [{ tool: "write", args: { path: "output/check", content: "fine" } }, { text: "CHECKED" }]
        : [{ tool: "delegate", args: { name: "checker", prompt: "JOB" } }, { text: toolResults[0] }])[
        toolResults.length
      ],
    { files: { ...SUBAGENT, ...hook("PostToolUse", "Write", "cat > output/hooked") } },
  );
  assert.match(requests[0].system, "checker: SUBAGENT-CUE");
  assert.equal(requests[1].messages, [{ role: "user", text: "JOB" }]);
  assert.not.ok(requests[1].tools.includes("delegate"));
  assert.equal([reply, read("output/check"), spend.inputTokens], ["CHECKED", "fine", 4000]);
  assert.equal(
    uses.map(({ name, by }) => [name, by]),
    [
      ["write", "checker"],
      ["delegate", undefined],
    ],
  );
  assert.is(JSON.parse(read("output/hooked")).tool_input.file_path, "output/check");
});

for (const [how, command] of [
  ["exit code 2", "echo NOT-THAT >&2; exit 2"],
  [
    "a printed decision",
    `echo '{"hookSpecificOutput":{"permissionDecision":"deny","permissionDecisionReason":"NOT-THAT"}}'`,
  ],
]) {
  test(`a hook blocks the tools that it matches by ${how}`, async () => {
    const { uses, requests, at } = await useTools([["bash", { command: "touch output/x" }], ["list"]], {
      files: hook("PreToolUse", "Bash", command),
    });
    assert.equal([uses.map(({ failed }) => failed), existsSync(at("output/x"))], [[true, false], false]);
    assert.match(requests[1].toolResults[0], "NOT-THAT");
  });
}

test("a hook after a tool sees its result and can add to it", async () => {
  const files = hook("PostToolUse", "*", `cat > output/seen; echo '{"additionalContext":"REMARK"}'`);
  const { requests, read } = await useTools([["bash", { command: "printf hi" }]], { files });
  const { hook_event_name, tool_name, tool_input, tool_response } = JSON.parse(read("output/seen"));
  assert.equal(
    [hook_event_name, tool_name, tool_input.command, tool_response],
    ["PostToolUse", "Bash", "printf hi", "hi"],
  );
  assert.equal(requests[1].toolResults, ["hi\n\n[From a hook] REMARK"]);
});

test("a hook that fails, hangs or prints nonsense is noted, and the tool runs", async () => {
  for (const [command, timeout] of [["exit 1"], ["sleep 600", 0.1], ["echo '{oops'"]]) {
    const { steps, uses } = await useTools([["list"]], { files: hook("PreToolUse", "", command, timeout) });
    assert.match(steps[0].text, "A PreToolUse hook failed");
    assert.is(uses[0].failed, false);
  }
});

test("the shell has the listed variables and a private home, but not the model's key", async () => {
  const { uses, folders } = await useTools([["bash", { command: "env" }]], {
    settings: { env: ["LISTED"] },
    environment: { LISTED: "yes", UNLISTED: "no" },
  });
  const lines = uses[0].output.split("\n");
  assert.ok(lines.includes("LISTED=yes") && lines.includes(`HOME=${folders.home}`));
  assert.not.match(uses[0].output, new RegExp(`UNLISTED|${KEY}`));
});

test("the shell reports an exit code and its own timeout, and keeps both ends of a long output", async () => {
  const { uses } = await useTools([
    ["bash", { command: "echo out; echo err >&2; exit 3" }],
    ["bash", { command: "sleep 600", timeout: 0.1 }],
    ["bash", { command: "seq 100000" }],
  ]);
  assert.equal(
    uses.map(({ failed }) => failed),
    [true, true, false],
  );
  assert.match(uses[0].output, /^out\nerr\n.*code 3/s);
  assert.match(uses[1].output, "stopped after 0.1 s");
  assert.match(uses[2].output, /^1\n2\n.*characters left out.*\n100000\n$/s);
});

test("a broken harness fails the call before any request", async () => {
  const { ending, requests } = await useTools([], { files: { "harness/hooks.json": "{" } });
  assert.equal([ending.failure, requests.length], ["error", 0]);
  assert.match(ending.message, "hooks.json");
});

test.run();
