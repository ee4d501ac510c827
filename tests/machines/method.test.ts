import { test } from "uvu";
import * as assert from "uvu/assert";
import { MAX_EVENTS_PER_MESSAGE } from "../../events/message.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { AGENT_OF_ROLE } from "../../events/role.ts";
import { Brief } from "../../events/roles/briefs.ts";
import { agentDigest, keyOfBrief } from "../../machines/call-key.ts";
import { outlineOf } from "../../machines/outline.ts";
import { candidateId } from "../../machines/refine/candidates.ts";
import { refineCharts } from "../../machines/refine/charts.ts";
import { BASE, Driver, digest, fieldsOf, pinned, play, RULES, scripted } from "./driver.ts";

const LIBRARY = digest("library");
const whole = new Driver().finish(scripted(), { library: LIBRARY });
const brief = (call) => whole.briefs.get(call);
const labels = (list) => list.map(({ label }) => label).join(" ");

test("k=2 in both modes makes 14 rollouts, 8 proposals, 4 compositions, 2 selections and 2 reflections", () => {
  assert.equal(whole.counts, { solver: 14, proposer: 8, composer: 4, selector: 2, reflector: 2 });
  assert.equal(fieldsOf(whole.one("task.ended"), "status", "errors"), ["ok", []]);
  assert.is(whole.one("mode.ended", { mode: "sequential" }).lesson, digest("sequential/reflect"));
  for (const sent of whole.briefs.values()) assert.equal(Brief.parse(sent), sent);
});

test("at k=1 the one final is delivered with no selector call, and is reflected on", () => {
  const task = play({ k: 1 });
  assert.equal(task.counts, { solver: 7, proposer: 4, composer: 2, selector: 0, reflector: 2 });
  const made = task.one("selection.made", { mode: "parallel" });
  assert.equal(fieldsOf(made, "ok", "trivial", "ids"), [true, true, {}]);
  assert.is(made.chosen.output, digest("output of parallel/agg1/rollout"));
});

test("the plan counts the calls that are made", () => {
  for (const inputs of [
    { k: 1, modes: ["sequential"], pool: "with-base" },
    { k: 3, modes: ["parallel"], library: false },
  ]) {
    const task = play(inputs);
    assert.equal(
      task
        .all("call.requested")
        .map(({ call }) => call)
        .sort(),
      outlineOf(refineCharts, task.opened.inputs)
        .calls.map(({ id }) => id)
        .sort(),
    );
    assert.is(task.one("task.ended").status, "ok");
  }
});

test("parallel stages all start from the base, and only composers see the pool", () => {
  for (const label of ["inv2", "dom1", "agg2"]) assert.is(brief(`parallel/${label}/edit`).harness, BASE);
  assert.is(labels(brief("parallel/dom2/edit").pool), "");
  assert.is(labels(brief("parallel/agg2/edit").pool), "inv1 inv2 dom1 dom2");
  assert.is(brief("parallel/agg2/rollout").harness, digest("parallel/agg2/edit"));
});

test("a sequential round starts from the last composition and sees every earlier round", () => {
  for (const label of ["inv2", "dom2", "c2"]) {
    assert.is(brief(`sequential/${label}/edit`).harness, digest("sequential/c1/edit"));
  }
  assert.is(labels(brief("sequential/dom2/edit").pool), "inv1 dom1 c1");
  assert.is(labels(brief("sequential/c2/edit").pool), "inv1 dom1 c1 inv2 dom2");
  assert.is(labels(whole.one("selection.started", { mode: "sequential" }).pool), "c1 c2");
});

test("each stage gets its own prompt, and only improvers get the library", () => {
  const calls = ["parallel/inv1", "parallel/dom1", "parallel/agg1", "sequential/c1"];
  const prompts = calls.map((stage) => brief(`${stage}/edit`).prompt.name);
  assert.equal(prompts, ["propose-invariant", "propose-domain", "compose", "compose-round"]);
  for (const [call, sent] of whole.briefs) assert.is(JSON.stringify(sent).includes(LIBRARY), call.endsWith("/edit"));
});

test("the selector sees outputs under ids, and the reflector is told which was adopted", () => {
  const { ids, chosen } = whole.one("selection.made", { mode: "parallel" });
  const shown = ["A", "B"].map((id) => ({ id, content: digest(`output of parallel/${ids[id]}/rollout`) }));
  assert.equal(brief("parallel/select").candidates, shown);
  assert.not.match(JSON.stringify(brief("parallel/select")), /agg\d|harness|trajectory/);
  const { adoption, harness, baseHarness, pool, bases } = brief("parallel/reflect");
  assert.equal(adoption, { label: ids.A, ids, why: "the most complete" });
  assert.equal([harness, chosen.harness, baseHarness], [digest(`parallel/${ids.A}/edit`), harness, BASE]);
  assert.is(labels([...bases, ...pool]), "base1 base2 inv1 inv2 dom1 dom2 agg1 agg2");
  assert.equal([0, 25, 26, 27, 701, 702].map(candidateId), ["A", "Z", "AA", "AB", "ZZ", "AAA"]);
});

test("bases run before the task's turn, a probe waits only for its proposal, and composers for every probe", () => {
  const task = new Driver().answer("base1").answer("base2");
  assert.equal(task.waiting, []);
  task.log(pinned("parallel")).answer("parallel/inv1/edit");
  assert.ok(task.waiting.includes("parallel/inv1/rollout"));
  for (const label of ["inv2", "dom1", "dom2"]) {
    task.answer(`parallel/${label}/edit`).answer(`parallel/${label}/rollout`);
  }
  assert.equal(task.waiting, ["parallel/inv1/rollout"]);
  assert.equal(task.answer("parallel/inv1/rollout").waiting, ["parallel/agg1/edit", "parallel/agg2/edit"]);
});

test("a pass whose every call is recalled reaches the same end with no worker, in messages of bounded length", () => {
  const keys = whole.all("call.requested");
  assert.is(new Set(keys.map(({ key }) => key)).size, 30);
  const again = new Driver({}, ({ key }) => {
    const { call } = whole.one("call.requested", { key });
    return { reason: "unchanged", reuse: { from: 1, outcome: whole.one("call.ended", { call }).outcome } };
  }).log(pinned("parallel", LIBRARY), pinned("sequential", LIBRARY));
  assert.is(again.all("call.reused").length, 30);
  assert.is(again.one("task.ended").status, "ok");
  assert.is(Math.max(...again.messages.map(({ events }) => events.length)), MAX_EVENTS_PER_MESSAGE);
});

test("a call's key changes with anything that it reads", () => {
  const sent = brief("sequential/c2/edit");
  const other = digest("other");
  const changes = [
    {},
    ...["harness", "library"].map((name) => ({ [name]: other })),
    ...["id", "domain", "request", "input"].map((name) => ({ task: { ...sent.task, [name]: other } })),
    { prompt: { ...sent.prompt, template: other } },
    { rules: { ...RULES, guidance: "be brief" } },
    { label: "c1" },
    { mode: "parallel" },
    { problems: ["too long"] },
    { pool: sent.pool.slice(1) },
    { bases: sent.bases.slice(1) },
  ];
  const keyOf = (brief, agent) => keyOfBrief(REFINE, brief, { agents: { [AGENT_OF_ROLE[brief.role]]: agent } });
  const keys = changes.map((change) => keyOf({ ...sent, ...change }, BASE).key);
  assert.is(new Set([...keys, keyOf(sent, other).key]).size, changes.length + 1);
});

test("limits, prices and a local server's port are not part of an agent's digest", () => {
  const agent = {
    kind: "builtin",
    model: "a/b",
    env: ["A", "B"],
    baseUrl: "http://127.0.0.1:1/v1",
    maxTurns: 1,
    sandbox: "none",
  };
  const differs = (change) => agentDigest({ ...agent, ...change }) !== agentDigest(agent);
  assert.not(
    differs({
      maxTurns: 9,
      sandbox: "none",
      timeoutSeconds: 9,
      maxUsd: 9,
      price: { input: 1, output: 1 },
      apiKeyEnv: "K",
    }),
  );
  assert.not(differs({ env: ["B", "A"], baseUrl: "http://127.0.0.1:2/v1" }));
  assert.ok([{ model: "a/c" }, { effort: "low" }, { files: BASE }, { command: ["x"] }].every(differs));
});

test.run();
