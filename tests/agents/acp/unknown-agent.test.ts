// An agent for which harness2 has no code, with its faults. It runs in the sandbox, through the real gateway.
import { readFileSync } from "node:fs";
import * as assert from "uvu/assert";
import { startModelServer } from "../../support/model-server.ts";
import { needs } from "../../support/programs.ts";
import { newProject } from "../../support/project.ts";
import { callCli, KEY } from "../cli/clis.ts";
import { PORTABLE, SMALL, within } from "../cli/surroundings.ts";

const test = needs("bwrap");
const TINY = new URL("tiny-agent.mjs", import.meta.url).pathname;

/** Its model gives these orders in turn. One that is a step of the server's own is marked by `step`. */
function callTiny(orders, { fault = "", settings = {}, ...rest } = {}) {
  const script = ({ messages }) => {
    const order = orders[Math.min(messages.length, orders.length) - 1];
    return order.step ?? { text: JSON.stringify(order) };
  };
  const own = { command: ["node", TINY, fault], model: "openai-compatible/scripted", mounts: [TINY] };
  return callCli("acp", script, { settings: { ...own, ...settings }, ...rest });
}

test("it finds the gateway by the usual variables, and gets the harness but no key, files or terminal", async () => {
  const orders = [
    { think: "Hmm, é.", say: "First.", more: true, request: ["fs/read_text_file", { path: TINY }] },
    { say: "All done." },
  ];
  const { ending, reply, steps, spend, requests, left } = await callTiny(orders, {
    fault: "garbage",
    files: within("harness", PORTABLE),
    settings: { env: ["MODEL_KEY"] },
  });
  assert.equal([ending, reply, left], [{ kind: "finished" }, "First.All done.", []]);
  assert.equal(steps[0], { type: "text", text: "Hmm, é.", thought: true });
  assert.equal([spend.usd.toFixed(5), spend.unknown], ["0.00148", false]);
  assert.match(
    requests[0].prompt,
    /TOP_MARK.*harness\/skills\/totals\/SKILL.md: Use SKILL_CUE.*tell\.sh.*Do the task/s,
  );
  assert.not.match(requests[0].prompt, "SKILL_BODY");
  const { answered, offered, env } = JSON.parse(requests[1].messages[1].text);
  assert.equal(
    [answered.error.code, offered],
    [-32601, { fs: { readTextFile: false, writeTextFile: false }, terminal: false }],
  );
  assert.is(env.MODEL_KEY, env.HARNESS2_GATEWAY_KEY);
  for (const { model, headers, raw } of requests)
    assert.equal([model, headers.authorization, raw.includes(KEY)], ["scripted", `Bearer ${KEY}`, false]);
});

test("its own variables and files can name the gateway", async () => {
  const settings = {
    variables: { TINY_CONFIG: "$HOME/.tiny/a b.json", OPENAI_BASE_URL: "none" },
    homeFiles: { ".tiny/a b.json": `{"url": "\${HARNESS2_GATEWAY_URL}/v1", "key": "$HARNESS2_GATEWAY_KEY", "$x": 1}` },
  };
  const { ending, folders } = await callTiny([{ say: "Done." }], { settings, fault: "auth-by-key" });
  assert.equal(ending, { kind: "finished" });
  assert.match(readFileSync(`${folders.home}/.tiny/a b.json`, "utf8"), '"$x"');
});

test("a run takes it from beside the settings, and gives it another agent's project as text", async () => {
  const server = await startModelServer(() => ({ text: JSON.stringify({ say: "Three." }) }));
  const solver = {
    kind: "acp",
    command: ["node", "./tiny.mjs"],
    model: "openai-compatible/m",
    baseUrl: server.baseUrl,
  };
  const project = await newProject({
    files: { "tiny.mjs": readFileSync(TINY), ...within("shop", SMALL["claude-code"]) },
    settings: {
      sandbox: "auto",
      harness: "shop",
      deliverable: "reply",
      agents: { solver, improver: { command: ["echo"] } },
    },
  });
  const { tasks } = await project.run().finally(server.close);
  assert.not.match(tasks[0].status, "base-failed");
  assert.match(server.requests[0].prompt, /TOP_MARK.*\.claude\/skills\/totals\/SKILL.md: Use SKILL_CUE.*Add up/s);
});

const at = (kind, ...paths) => ({ kind, locations: paths.map((path) => ({ path })) });
const run = (command) => ({ kind: "execute", rawInput: { command } });
const QUESTIONS = {
  read: at("read", "context/a"),
  readOutside: at("read", "../a"),
  editHarness: at("edit", "context/harness/a"),
  editWorkspace: at("edit", "context/harness/a", "context/harness/../a"),
  editOutside: { kind: "edit", content: [{ type: "diff", path: "/a", newText: "" }] },
  editUnnamed: at("edit"),
  remove: run("rm -r context/harness/skills/a"),
  removeMore: run("rm context/harness/../a"),
  command: run("rm context/harness/a; true"),
  fetch: { kind: "fetch" },
};
for (const [role, sandbox, allowed] of [
  ["solver", "auto", Object.keys(QUESTIONS)],
  ["solver", "none", ["read", "editHarness", "editWorkspace", "remove", "removeMore", "command"]],
  ["proposer", "none", ["read", "editHarness", "remove"]],
  ["selector", "auto", ["read", "readOutside"]],
]) {
  test(`the questions of a ${role} with sandbox: ${sandbox}`, async () => {
    const { steps } = await callTiny([{ ask: Object.values(QUESTIONS) }], { role, settings: { sandbox } });
    const answers = Object.keys(QUESTIONS).map((name) => (allowed.includes(name) ? "allow_once" : "reject_once"));
    assert.equal(
      steps.map(({ output }) => output),
      answers,
    );
  });
}

const working = { say: "Working.", more: true };
for (const [name, orders, options, failure, message] of [
  ["no answer", [], { fault: "mute", settings: { timeoutSeconds: 1 } }, "error", /no answer to initialize.*--acp/],
  ["a newer protocol", [], { fault: "newer" }, "error", /version 7/],
  ["a wish to sign in", [], { fault: "auth" }, "credentials", /wants a sign-in \(Log in first\)/],
  ["a clean exit in mid-turn", [{ begin: "make", exit: 0 }], {}, "error", /without finishing.*out of luck/],
  ["a refusal by its model", [{ stop: "refusal" }], {}, "error", /refused to go on/],
  [
    "a refused request that it hides",
    [{ ask: [run("ls")], more: true }, { step: { status: 400 } }],
    {},
    "error",
    /400/,
  ],
  ["a refused key", [{ step: { status: 401 } }], {}, "credentials", /401/],
  ["an outage", [working, { step: { status: 529, headers: { "retry-after": "86400" } } }], {}, "rate-limit", /529/],
  ["a budget with no more", [working], { askForSlice: async () => undefined }, "budget", /budget ran out/],
]) {
  test(`${name} is a failure of kind ${failure}`, async () => {
    const { ending, left } = await callTiny(orders, options);
    assert.equal([ending.failure, left], [failure, []], JSON.stringify(ending));
    assert.match(ending.message, message);
  });
}

test("it is stopped at each limit, and what it did is kept", async () => {
  const timed = await callTiny([{ say: "Building.", begin: "make" }], { settings: { timeoutSeconds: 2 } });
  assert.equal([timed.ending.limit, timed.left], ["timeoutSeconds", []]);
  assert.equal(timed.steps[1], { type: "tool", name: "execute", input: "make", output: "", failed: true });
  const turns = await callTiny([working], { settings: { maxTurns: 2 } });
  assert.equal([turns.ending.limit, turns.requests.length, turns.reply], ["maxTurns", 2, "Working.Working."]);
  const money = await callTiny([working], { settings: { maxUsd: 0.01 } });
  assert.equal([money.ending.limit, money.spend.usd > 0, money.spend.usd <= 0.01], ["maxUsd", true, true]);
});

test("an answer that did not come through the gateway is never free", async () => {
  const { ending, spend } = await callTiny([], { fault: "unmetered" });
  assert.equal([ending.failure, spend.unknown], ["credentials", true]);
  const direct = await callTiny([{ say: "Done." }], { settings: { gateway: false } });
  assert.equal([direct.ending.kind, direct.spend.unknown, direct.requests.length], ["finished", true, 1]);
});

test.run();
