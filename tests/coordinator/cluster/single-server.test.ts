import * as assert from "uvu/assert";
import { isRunning, serversOf } from "../../support/embedded-server.ts";
import { until } from "../../support/wait.ts";
import { isolatedSuite } from "./hosts.ts";
import { singleServer } from "./servers.ts";
import { newTeam, USD_PER_CALL } from "./team.ts";

const test = isolatedSuite();

/** Two workers in the middle of a run, with one held call each. */
async function midRun() {
  const server = await singleServer();
  const team = await newTeam(server.access);
  const [victim] = await Promise.all([team.addWorker(1), team.addWorker(1)]);
  const release = team.holdFrom(4);
  await team.launch();
  await until(() => team.agent.calls.length === 6);
  const call = (await team.held(2)).find(victim.runs);
  await team.witness();
  const finish = () => team.endsAsUndisturbed({ host: server.host, program: server.serve });
  return { server, team, victim, call, release, finish };
}

test("a worker killed mid-call leaves no agent process, and another repeats the call", async () => {
  const { victim, call, release, finish } = await midRun();
  assert.ok(isRunning(call.pid));
  await victim.program.kill();
  await until(() => !isRunning(call.pid), "the agent to end");
  release();
  assert.ok((await finish())("call.lost") >= 1);
});

test("a worker frozen past its lease has its result refused and its spend counted", async () => {
  const { team, victim, call, release, finish } = await midRun();
  victim.program.signal("SIGSTOP");
  // The second try waits, so that the launch is still live when the late result comes.
  team.agent.script = async ({ name }) => {
    if (name === call.name) await team.logged("call.refused");
  };
  release();
  await until(() => team.agent.calls.filter(({ name }) => name === call.name).length === 2, "the call's second try");
  victim.program.signal("SIGCONT");
  const [lost, refused] = [await team.logged("call.lost"), await team.logged("call.refused")];
  const { generation, call: id, attempt, spend } = refused.data;
  const { sent: _, ...lostAttempt } = lost.data;
  assert.equal([refused.task, { generation, call: id, attempt }, spend.usd], [call.task, lostAttempt, USD_PER_CALL]);
  await team.logged("launch.ended");
  assert.is((await team.observer.status()).spend.usd, team.agent.calls.length * USD_PER_CALL);
  await finish();
});

test("a worker cut off past its lease works again once the partition heals", async () => {
  const { team, victim, release, finish } = await midRun();
  victim.host.cut();
  let healed = Number.POSITIVE_INFINITY;
  const worksAgain = () => team.agent.calls.slice(healed).some(victim.runs);
  team.agent.script = async (call) => {
    if (!victim.runs(call)) await until(worksAgain, "the worker to come back");
  };
  release();
  await team.logged("call.lost");
  healed = team.agent.calls.length;
  victim.host.heal();
  assert.ok((await finish())("call.refused") >= 1);
});

test("the single server is killed and comes back, alone and then with its coordinator", async () => {
  const { server, team, release, finish } = await midRun();
  const releaseLater = team.holdFrom(4);
  process.kill(serversOf(server.home).at(-1), "SIGKILL");
  release();
  await until(() => team.agent.calls.length >= 12);
  const earlier = team.witnessed;
  await team.witness();
  assert.equal(team.witnessed.slice(0, earlier.length), earlier);
  const running = serversOf(server.home).at(-1);
  await server.serve.kill();
  await until(() => !isRunning(running), "the server to stop");
  releaseLater();
  server.serve = await server.start();
  await finish();
  assert.is(serversOf(server.home).length, 3);
});

test.run();
