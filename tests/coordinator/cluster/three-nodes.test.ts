import { join } from "node:path";
import * as assert from "uvu/assert";
import { locate } from "../../../services/launch/settings/location.ts";
import { openStore, streamInfo } from "../../../services/store/connection.ts";
import { API, isApiError } from "../../../services/store/errors.ts";
import { streams } from "../../../services/store/names.ts";
import { createWorkStreams } from "../../../services/store/work.ts";
import { until } from "../../support/wait.ts";
import { isolatedSuite } from "./hosts.ts";
import { threeNodes } from "./servers.ts";
import { newTeam } from "./team.ts";

const test = isolatedSuite();

async function storeOf(access) {
  return openStore(await locate({ credentials: join(access, "coordinator.json") }, access, {}), () => {});
}

/** A coordinator and two workers in the middle of a run, with three held calls. */
async function midRun() {
  const { access, nodes } = await threeNodes();
  const team = await newTeam(access);
  const coordinator = await team.addCoordinator();
  await Promise.all([team.addWorker(), team.addWorker()]);
  const release = team.holdFrom(2);
  await team.launch();
  await until(() => team.agent.calls.length >= 5);
  await team.witness();

  async function info(stream) {
    const store = await storeOf(access);
    return streamInfo(store, stream).finally(() => store.close());
  }
  const { config, cluster } = await info(streams.log(team.witnessed[0].run));
  assert.is(config.num_replicas, 3);
  return { team, coordinator, release, info, leader: nodes.find(({ name }) => name === cluster.leader) };
}

test("streams wait for a node that starts late", async () => {
  const { access, nodes } = await threeNodes(2);
  const store = await storeOf(access);
  const refusal = () => store.manager.streams.add({ name: "PROBE", num_replicas: 3 }).catch((error) => error);
  await until(async () => isApiError(await refusal(), API.noPeers), "the cluster to say that it has too few nodes");
  const created = createWorkStreams(store);
  nodes[2].start();
  await created;
  assert.is((await streamInfo(store, streams.queues)).config.num_replicas, 3);
  await store.close();
});

test("results that arrive while the coordinator is killed count, and no call is repeated", async () => {
  const { team, coordinator, release, info } = await midRun();
  const inFlight = team.agent.running.size;
  await coordinator.program.kill();
  release();
  await until(async () => (await info(streams.inbox)).state.messages >= inFlight, "the results to be on disk");
  // The next one is killed in the thick of it, with results on their way in.
  const second = coordinator.start();
  await until(() => team.agent.calls.length >= 14);
  await second.kill();
  await team.witness();
  await team.endsAsUndisturbed({ host: coordinator.host, program: coordinator.start() });
});

test("the run goes on when the leader of its log is killed", async () => {
  const { team, coordinator, release, leader } = await midRun();
  release();
  await until(() => team.agent.calls.length >= 8);
  await leader.server.kill();
  await team.endsAsUndisturbed(coordinator);
});

test("the run goes on while the leader of its log is cut off, and the node catches up when that heals", async () => {
  const { team, coordinator, release, leader, info } = await midRun();
  const releaseLater = team.holdFrom(6);
  leader.host.cut();
  release();
  await until(() => team.agent.calls.length >= 12, "calls to go on with two nodes", 120_000);
  leader.host.heal();
  releaseLater();
  await coordinator.program.said(": done");
  // Any node may serve the reading that follows.
  const log = streams.log(team.witnessed[0].run);
  const agree = async () => (await info(log)).cluster.replicas.every(({ current, lag }) => current && !lag);
  await until(agree, "all three to agree");
  await team.endsAsUndisturbed(coordinator);
});

test.run();
