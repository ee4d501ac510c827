import { test } from "uvu";
import * as assert from "uvu/assert";
import { SCRIPTED } from "../../support/project.ts";
import { scratch } from "../../support/scratch.ts";
import { allGone } from "../../support/scripted-agent.ts";
import { until } from "../../support/wait.ts";
import { ids, isDistil, learnProject, play } from "./learnings.ts";

const [TRAIN, TEST] = [ids("train", 2), ids("unseen", 5)];
const PRICED = { agents: { solver: { ...SCRIPTED, maxUsd: 1 } } };

test("money runs out before a harness becomes current, never in its test", async () => {
  const world = await learnProject(TRAIN, TEST, { settings: PRICED });
  world.usd = 1;
  const steps = new Set();
  let result = { status: "new" };
  for (let budgetUsd = 12; result.status !== "done"; budgetUsd += 7) {
    result = await world.learn({ budgetUsd });
    assert.ok(result.spend.usd <= budgetUsd);
    if (result.status === "done") break;
    steps.add(result.step);
    assert.match(result.reason, /\$\d+\.\d\d is held back for the test/);
    assert.not(world.calls.some(({ task }) => TEST.includes(task)));
  }
  assert.equal([result.verdict, steps.has("practise"), steps.size > 1], ["better", true, true]);
  const calm = await world.learn({ run: "calm" });
  assert.equal([result.spend.calls, result.harnesses], [calm.calls.length, calm.harnesses]);
});

test("a later round that the budget cannot pay is given up, and what was learned is tested", async () => {
  const world = await learnProject(TRAIN, TEST, { settings: PRICED });
  world.usd = 1;
  const { spend } = await world.learn({ run: "one-round" });
  const short = await world.learn({ rounds: 2, budgetUsd: spend.usd + 2 });
  assert.equal([short.status, short.verdict, short.isCutShort, short.rounds.length], ["done", "better", true, 1]);
  const whole = await world.learn({ rounds: 2 });
  assert.equal([whole.isCutShort, whole.rounds.length, whole.harnessesTested], [false, 2, 1]);
  assert.equal((await world.using((client) => client.verify())).faults, []);
});

test("killed in every step, it ends with the same harness and repeats only the calls in flight", async () => {
  const { project, learn } = await learnProject(TRAIN, TEST, { settings: { ...PRICED, concurrency: 2 } });
  const calm = await learn({ run: "calm" });
  const { calls } = project.agent;
  project.agent.script = play;
  project.agent.usd = 0.25;
  const env = { ...project.environment(), TMPDIR: scratch("tmp") };
  const moments = [
    () => calls.length > 6,
    () => calls.some(isDistil),
    () => calls.filter(({ label }) => label === "repeat1").length > 2,
    () => calls.some(({ task }) => TEST.includes(task)),
  ];
  for (const [index, hasCome] of moments.entries()) {
    const running = project.cli(index % 2 === 0 ? ["learn", "--repeats", "1"] : ["resume", "--concurrency", "2"], {
      env,
    });
    await until(() => hasCome() || running.exitCode !== null);
    running.kill("SIGKILL");
    assert.is((await running).signal, "SIGKILL");
    await allGone(calls);
  }
  const { learning } = await project.using((client) => client.resume());
  const lost = (await project.events()).filter(({ type }) => type === "call.lost").length;
  assert.equal([learning.verdict, learning.harnesses, learning.rounds], ["better", calm.harnesses, calm.rounds]);
  assert.ok(lost > 0 && lost <= 2 * moments.length, `${lost} calls were lost`);
  assert.is(learning.spend.calls - lost, calm.calls.length);
  assert.equal(
    learning.arms.map(({ perRollout }) => perRollout.usd),
    [0.25, 0.25],
  );
  assert.equal((await project.using((client) => client.verify())).faults, []);
});

test.run();
