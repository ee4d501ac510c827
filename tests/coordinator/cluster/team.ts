import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as assert from "uvu/assert";
import { Role } from "../../../events/refine/terms.ts";
import { collect, newProject } from "../../support/project.ts";
import { filesIn, startScriptedAgent } from "../../support/scripted-agent.ts";
import { until } from "../../support/wait.ts";
import { GATEWAY, newHost } from "./hosts.ts";
import { harness2 } from "./servers.ts";
import { delivered, TASKS, undisturbed } from "./undisturbed.ts";

export const USD_PER_CALL = 0.25;
const RUN = "shared";
const LEASE_SECONDS = 3;
const READ_PAUSE_MS = 250;
const RUN_LIMIT_MS = 120_000;

/** A grant that an outage held up past its worker's patience comes back with no agent started, and is no result. */
const isHandedBack = ({ outcome, transcript }) => outcome.failure === "interrupted" && transcript === null;

/** A project, and machines for it that are given nothing but a file of credentials from `access`. */
export async function newTeam(access, { tasks = TASKS, leaseSeconds = LEASE_SECONDS, variables = {} } = {}) {
  const agent = await startScriptedAgent(GATEWAY);
  agent.usd = USD_PER_CALL;
  const project = await newProject({ tasks, agent, settings: { leaseSeconds } });
  const observer = await project.connect({ run: RUN, credentials: join(access, "observer.json") });
  const lasting = [];

  function machine(role, credentials, args, cwd = undefined) {
    const host = newHost(role);
    const file = join(host.folder, "credentials.json");
    copyFileSync(join(access, `${credentials}.json`), file);
    const start = () =>
      host.start(harness2(...args, "--credentials", file), { SCRIPT_ADDRESS: agent.address, ...variables }, cwd);
    return { host, start, program: start() };
  }

  const team = {
    project,
    agent,
    observer,
    /** All that had been acknowledged when `witness` was last called. */
    witnessed: [],
    events: (type = undefined) => collect(observer.events({ type })),
    logged: (type) =>
      until(async () => (await team.events(type))[0] ?? sleep(READ_PAUSE_MS), `the event ${type}`, RUN_LIMIT_MS),
    async witness() {
      team.witnessed = await team.events();
    },
    async addWorker(concurrency = 2, roles = Role.options.join()) {
      const worker = machine("worker", "worker", ["worker", "--concurrency", String(concurrency), "--roles", roles]);
      lasting.push(await worker.program.said("Ready"));
      return { ...worker, runs: (call) => call.workspace.startsWith(worker.host.folder) };
    },
    async addCoordinator() {
      const coordinator = machine("coordinator", "coordinator", ["serve"]);
      lasting.push(await coordinator.program.said("Serving"));
      return coordinator;
    },
    launcher: (...args) => machine("launcher", "coordinator", ["run", "--run", RUN, ...args], project.directory),
    async launch() {
      const { program } = team.launcher("--detach");
      assert.is(await program.exited, 0, program.output);
    },
    /** Holds every call from the `first` on, until the returned function is called. */
    holdFrom(first) {
      const before = agent.calls.length;
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      agent.script = (call) => (agent.calls.indexOf(call) - before >= first ? released : undefined);
      return release;
    },
    held: (count) => until(() => agent.running.size >= count && [...agent.running], `${count} calls in flight`),
    /** Checks the log, and the results that this coordinator wrote. Returns a counter of events by type. */
    async endsAsUndisturbed({ host, program }) {
      const calm = await undisturbed();
      await program.said(`${RUN}: done`);
      assert.equal(delivered(filesIn(join(host.folder, "runs", RUN))), calm.files);
      const events = await team.events();
      assert.ok(team.witnessed.length > 0 && team.witnessed.length < events.length, "the fault fell inside the run");
      assert.equal(events.slice(0, team.witnessed.length), team.witnessed);
      const count = (wanted) => events.filter(({ type }) => type === wanted).length;
      const results = events.filter((event) => event.type === "call.reported" && !isHandedBack(event.data));
      assert.equal(
        results.map(({ data }) => data.outcome).filter(({ kind }) => kind === "failed"),
        [],
      );
      assert.equal([results.length, count("call.ended")], [calm.calls, calm.calls]);
      // An agent starts only on an acknowledged claim, so each start must still be in the log.
      assert.ok(agent.calls.length <= count("call.claimed"), "a claim is missing");
      assert.ok(agent.calls.length <= calm.calls + count("call.lost"), "a call was repeated with no lease lost");
      const crashed = lasting.filter((program) => program.hasExited());
      assert.equal(
        crashed.map(({ output }) => output),
        [],
      );
      await observer.close();
      return count;
    },
  };
  return team;
}
