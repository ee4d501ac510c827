import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { locate } from "../../../services/launch/settings/location.ts";
import { loadSettings } from "../../../services/launch/settings/settings.ts";
import { project, refused, settingsIn } from "./project.ts";

const model = "anthropic/m";
const fromFile = (yaml, options = {}, environment = {}) =>
  settingsIn(project({ "harness2.yaml": yaml }), options, environment);
const solver = (fields) => `agents:\n  solver: { ${fields} }`;

const FULL = `tasks: my tâches
k: 2
mode: Seq, agg
sandbox: auto
leaseSeconds: 10
deliverable: reply
seed:
retry: { attempts: 3 }
agents:
  solver:   { kind: builtin, model: anthropic/m, timeoutSeconds: 60, maxUsd: 2 }
  improver: { kind: command, command: [python, 3.10, ./a.py], env: [MY_KEY] }
  judge:    { kind: builtin, model: openai-compatible/m, baseUrl: http://127.0.0.1:8080/v1, apiKeyEnv: MY_KEY }
prices:
  anthropic/m: { input: 3, output: 15, cacheRead: 0.3 }
`;

test("a setting that the model would ignore is refused, and one of another model is dropped", async () => {
  await refused(fromFile(solver("model: openai/gpt-4.1, effort: low")), /effort: has no effect on openai\/gpt-4.1/);
  const small = solver("model: anthropic/claude-haiku-4-5, effort: low, maxOutputTokens: 999");
  await refused(fromFile(small), /maxOutputTokens: leaves .* no room to think/);
  const yaml = solver("model: azure/a, api: chat, contextWindow: 9000, idleSeconds: 20");
  const kept = async (model) => {
    const { api, contextWindow, idleSeconds } = (await fromFile(yaml, { model })).agents.solver;
    return [api, contextWindow, idleSeconds];
  };
  assert.equal(await kept("azure/a"), ["chat", 9000, 20]);
  assert.equal(await kept("azure/b"), ["chat", undefined, 20]);
  assert.equal(await kept("bedrock/b"), [undefined, undefined, 20]);
});

test("a model is all that is needed with no file", async () => {
  const cwd = project();
  const settings = await settingsIn(cwd, { model });
  assert.equal([settings.tasks, settings.k, settings.modes], [join(cwd, "tasks"), 1, ["parallel"]]);
  assert.equal(settings.agents.selector, {
    kind: "builtin",
    model,
    env: [],
    timeoutSeconds: 2400,
    maxTurns: 200,
    sandbox: "auto",
  });
});

test("a whole file is read, and alike when saved on Windows", async () => {
  const cwd = project({ "harness2.yaml": FULL });
  const settings = await settingsIn(cwd);
  assert.equal([settings.k, settings.modes, settings.seed], [2, ["parallel", "sequential"], undefined]);
  assert.equal(settings.retry, { attempts: 3, delaySeconds: 5 });
  assert.equal(settings.agents.solver.price, { input: 3, output: 15, cacheRead: 0.3 });
  assert.equal(settings.agents.selector.command, ["python", "3.10", "./a.py"]);
  project({ "harness2.yaml": `\ufeff${FULL.replaceAll("\n", " \r\n")}` }, cwd);
  assert.equal(await settingsIn(cwd), settings);
});

test("flags give the same as text and as values", async () => {
  const cwd = project();
  const typed = { k: 3, modes: ["sequential"], seed: 0, onlyTasks: ["a", "b"], budgetUsd: 1.5, concurrency: 0 };
  const text = { k: "3", mode: "seq", seed: "0", onlyTasks: "a, b,", budgetUsd: "1.50", concurrency: "0" };
  const settings = await settingsIn(cwd, { model, ...text, library: false, json: true });
  assert.equal(settings, await settingsIn(cwd, { model, ...typed, library: false }));
  assert.equal([settings.concurrency, settings.seed, settings.library], [0, 0, false]);
});

test("domainsAtOnce also answers to workers, and a flag of either name wins over a key of either", async () => {
  const names = ["domainsAtOnce", "workers"];
  const chosen = async (yaml, flags) => (await fromFile(yaml, { model, ...flags })).domainsAtOnce;
  assert.is(await chosen("k: 1"), undefined);
  for (const key of names) {
    assert.is(await chosen(`${key}: 2`), 2, key);
    for (const flag of names) assert.is(await chosen(`${key}: 2`, { [flag]: "3" }), 3, `${flag} over ${key}`);
  }
  await refused(chosen("domainsAtOnce: 1\nworkers: 2"), /:2: workers: is another spelling of "domainsAtOnce"/);
  await refused(chosen("k: 1", { domainsAtOnce: 1, workers: 2 }), /^--workers: .* of "--domains-at-once"/);
  await refused(chosen("k: 1", { domainsAtOnce: 0 }), /^--domains-at-once: must be a whole number/);
});

test("a flag's path is relative to the working directory, and the file's to the file", async () => {
  const cwd = project({ "sub/harness2.yaml": "tasks: t\nharness: h\nk: 4" });
  const location = await locate({ config: "sub/harness2.yaml" }, cwd, {});
  const settings = await loadSettings(location, { model, tasks: "t", harness: undefined, k: undefined }, cwd);
  assert.equal([settings.tasks, settings.harness, settings.k], [join(cwd, "t"), join(cwd, "sub/h"), 4]);
});

test("the model comes from the flag, then the environment, then .env, then the file", async () => {
  const cwd = project({ "harness2.yaml": solver("model: openai/file") });
  const models = async (...rest) => Object.values((await settingsIn(cwd, ...rest)).agents).map((agent) => agent.model);
  assert.is((await models())[0], "openai/file");
  project({ ".env": "HARNESS2_SOLVER_MODEL=openai/dotenv\nHARNESS2_IMPROVER_MODEL=google/i" }, cwd);
  assert.equal(await models(), ["openai/dotenv", "google/i", "google/i"]);
  assert.is((await models({}, { HARNESS2_SOLVER_MODEL: "openai/real" }))[0], "openai/real");
  assert.is((await models({ model }, { HARNESS2_SOLVER_MODEL: "openai/real" }))[0], model);
});

test("another provider gets neither the address nor the key of the one in the file", async () => {
  const yaml = solver(
    "model: openai/a, baseUrl: http://127.0.0.1:1/v1, apiKeyEnv: MY_KEY, price: {input: 1, output: 1}",
  );
  const same = (await fromFile(yaml, { model: "openai/b" })).agents.solver;
  assert.equal([same.apiKeyEnv, same.price], ["MY_KEY", undefined]);
  const other = (await fromFile(yaml, { model })).agents.solver;
  assert.equal([other.apiKeyEnv, other.baseUrl], [undefined, undefined]);
});

test("an agent that names no model or program adjusts the one before it", async () => {
  const { agents } = await fromFile(`${solver("command: [cat], maxUsd: 1")}\n  improver: { timeoutSeconds: 9 }`);
  assert.equal(agents.improver, { ...agents.solver, timeoutSeconds: 9 });
  assert.is(agents.solver.kind, "command");
});

for (const [options, pattern] of [
  [{ k: "0" }, /^--k: must be a whole number from 1 to 32$/],
  [{ k: 33 }, /^--k: .* 1 to 32/],
  [{ k: "1.5" }, /^--k: must be a whole number/],
  [{ k: "two" }, /^--k: must be a whole number/],
  [{ mode: "paralel" }, /^--mode: "paralel" is unknown; use parallel or sequential$/],
  [{ mode: "agg,parallel" }, /^--mode: names a mode twice/],
  [{ mode: "" }, /^--mode: name parallel/],
  [{ pool: "best" }, /^--pool: .*finals, with-base, or all/],
  [{ budgetUsd: "" }, /^--budget-usd: must be a number of dollars/],
  [{ model: "antropic/m" }, /^--model: unknown provider "antropic"; the providers are anthropic, /],
  [{ model: "openai-compatible/m" }, /^--model: .*baseUrl/],
  [{ model: undefined }, /^harness2\.yaml: there is no such file in .*"harness2 init", or pass --model/],
]) {
  test(`refuses the flags ${JSON.stringify(options)}`, () =>
    refused(settingsIn(project(), { model, ...options }), pattern));
}

for (const [yaml, pattern] of [
  ["\nk: 0", /harness2\.yaml:2: k: must be a whole number/],
  ["k: 1\ntaks: x", /yaml:2: unknown key "taks"; did you mean "tasks"\?/],
  ["agents:\n  solver:\n    timeout: 1", /unknown key "timeout"; did you mean "timeoutSeconds"/],
  ["agents:\n  solver:\n    MaxUSD: 1", /yaml:3: agents\.solver: unknown key "MaxUSD"; did you mean "maxUsd"/],
  ["k: 1\nmode: [parallel\n", /yaml:\d: broken YAML/],
  ["k: 1\nk: 2", /yaml:2: .*set twice/],
  ["agents:\n\tsolver: {}", /yaml:2: .*spaces, not tabs/],
  ["tasks: *all", /broken YAML: .*quotes/],
  ["k: 1\nmode:\u00a0seq", /yaml:2: has a no-break space/],
  ["```yaml\nk: 1\n```", /yaml:1: is a Markdown fence/],
  ["- k", /yaml:1: must be "key: value" pairs/],
  ["retry: {attempts:2}", /space after its colon/],
  ["prices:\n  a/b: { input: -1, output: 1 }", /yaml:2: prices\.a\/b\.input: must be a number of dollars/],
  ["prices:\n  a/b: { input: 1 }", /prices\.a\/b\.output: is missing/],
  ["prices:\n  a/b: { input: 0,3, output: 1 }", /write numbers with a point/],
  [solver("kind: command"), /yaml:2: agents\.solver\.command: is missing/],
  [solver("command: node a.js"), /command: must be a list/],
  [solver("command: []"), /command: must be a list/],
  [solver("command: [cat], baseUrl: http://127.0.0.1:1"), /baseUrl: has no effect/],
  [solver("kind: builtin, command: [cat]"), /command: has no effect/],
  [solver("command: [cat], idleSeconds: 5"), /idleSeconds: has no effect/],
  [solver("api: chat"), /api: is only for the providers openai, azure/],
  [solver("api: completions"), /api: .*chat.*responses/],
  [solver("contextWindow: 200"), /contextWindow: must be/],
  [solver("baseUrl: localhost"), /baseUrl: must be an address/],
  ["#".repeat(300_000), /the limit is 262144/],
]) {
  test(`refuses the file ${JSON.stringify(yaml.slice(0, 60))}`, () => refused(fromFile(yaml, { model }), pattern));
}

test("a file that names no model is not called missing", () => refused(fromFile("k: 1"), /no model is set; add/));

test("a key pasted into the settings is refused and never repeated", async () => {
  for (const key of ["sk-made-up-0123456789", "gsk_MadeUp0123456789", "0a1b2c3d4e5f0a1b2c3d4e5f0a1b2c3d"]) {
    for (const fields of [
      `apiKeyEnv: ${key}`,
      `apiKey: ${key}`,
      `env: [MY_KEY=${key}]`,
      `model: ${key}`,
      `baseUrl: "http://me:${key}@127.0.0.1/v1"`,
      `baseUrl: "http://127.0.0.1/v1?key=${key}"`,
      `apiKeyEnv: "${key}`,
      key,
    ]) {
      assert.not.match(await refused(fromFile(solver(fields)), /harness2\.yaml:2: /), key);
    }
  }
});

test.run();
