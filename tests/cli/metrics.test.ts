// A served run with a scripted agent, on a worker that is killed and another that finishes.
import { execa } from "execa";
import * as assert from "uvu/assert";
import { freePort } from "../support/ports.ts";
import { needs } from "../support/programs.ts";
import { newServedProject } from "../support/project.ts";
import { until } from "../support/wait.ts";

const test = needs("promtool");

function sumOf(text, series) {
  const lines = text.split("\n").filter((line) => line.startsWith(series));
  return lines.length > 0 ? lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0) : undefined;
}

test("serve and a worker show what the log holds, in a form that promtool accepts", async () => {
  const project = await newServedProject({ settings: { leaseSeconds: 3 } });
  const programs = [];
  async function start(command) {
    const port = await freePort();
    const program = project.cli([command, "--health", `${port}`]);
    programs.push(program);
    let said = "";
    program.stderr.on("data", (text) => (said += text));
    await until(() => /Serving|Ready/.test(said));
    return { program, scrape: async () => (await fetch(`http://127.0.0.1:${port}/metrics`)).text() };
  }
  try {
    const server = await start("serve");
    project.agent.usd = 0.25;
    project.agent.script = (call) => (project.agent.calls.length === 1 ? call.gone : undefined);
    await project.run({ run: "caf\u00e9 1", detach: true });
    const depth = 'harness2_queue_depth{run="caf\u00e9 1",role="solver"}';
    await until(async () => sumOf(await server.scrape(), depth) === 1, "the base to wait");
    const waiting = await server.scrape();

    const doomed = await start("worker");
    await until(() => project.agent.calls.length === 1);
    assert.is(sumOf(await server.scrape(), "harness2_calls_in_flight"), 1);
    doomed.program.kill("SIGKILL");
    const worker = await start("worker");
    await until(async () => sumOf(await server.scrape(), "harness2_calls_in_flight") === undefined, "the run to end");

    const [served, worked] = [await server.scrape(), await worker.scrape()];
    const reports = await project.events({ type: "call.reported" });
    for (const [text, prefix] of [
      [served, "harness2"],
      [worked, "harness2_worker"],
    ]) {
      const series = [
        "calls_total",
        'calls_total{role="solver",ending="answered"}',
        "call_duration_seconds_count",
        "spend_dollars_total",
      ];
      assert.equal(
        series.map((name) => sumOf(text, `${prefix}_${name}`)),
        [reports.length, 4, reports.length, reports.length * 0.25],
      );
    }
    assert.is(
      sumOf(served, 'harness2_leases_lost_total{role="solver"}'),
      (await project.events({ type: "call.lost" })).length,
    );
    assert.ok(sumOf(served, "harness2_leases_lost_total") >= 1);
    for (const input of [waiting, served, worked]) await execa("promtool", ["check", "metrics"], { input });
  } finally {
    for (const program of programs) program.kill();
    await Promise.all(programs);
  }
});

test.run();
