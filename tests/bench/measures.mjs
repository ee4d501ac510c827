// Each measure returns rows. A row's two sides are measured in turn, several times, and their medians compared.
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { BARE, runOnce, runOnWorkers, withProject } from "./project.mjs";
import { cloneAndCopyMs, runIn, withRepository, withWorker } from "./repository.mjs";
import { barrierSchedule, criticalPath, totalWork } from "./schedules.mjs";
import { runOnTemporal, temporalVersion } from "./temporal/run.mjs";

const CLI = fileURLToPath(new URL("../../dist/services/cli/main.js", import.meta.url));
const SWEEP = { tasks: 12, domains: 4, k: 3, ms: 1000, slots: 64 };
const ORIGINAL_WIDTHS = { perTask: 2, reviewers: 2 };
const NO_WAIT = { k: 2, slots: 256 };
const BENCHMARK = { ...NO_WAIT, tasks: 1143, domains: 24 };
const STARTS_PER_REPEAT = 5;

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Takes `sample` several times, and gives the median of each of its figures. */
async function medians(repeats, sample) {
  const samples = [];
  for (let repeat = 1; repeat <= repeats; repeat++) samples.push(await sample(repeat));
  return Object.fromEntries(Object.keys(samples[0]).map((name) => [name, median(samples.map((each) => each[name]))]));
}

const row = (name, unit, ours, against, reach = {}) => ({ name, unit, ours, against, ratio: ours / against, ...reach });
const faster = (name, ours, against, reach) => ({ ...row(name, "ms", ours, against, reach), ratio: against / ours });

async function sweep(name, workload, repeats, atMost, atLeast = undefined) {
  const { ms } = await medians(repeats, () => runOnce(workload));
  const bound = Math.max(criticalPath(workload), totalWork(workload) / workload.slots);
  const rows = [row(`${name} / lower bound`, "ms", ms, bound, { atMost })];
  if (!atLeast) return rows;
  return [
    ...rows,
    faster(`${name}: speed-up on the original's schedule`, ms, barrierSchedule(workload, ORIGINAL_WIDTHS), { atLeast }),
    faster(`${name}: speed-up on barriers alone`, ms, barrierSchedule(workload)),
  ];
}

async function schedule({ repeats }) {
  const uneven = { ...SWEEP, sigma: 0.8, seed: 1 };
  return [
    ...(await sweep("equal times", SWEEP, repeats, 1.1, 3.5)),
    ...(await sweep("log-normal times", uneven, repeats, 1.1, 1.9)),
    ...(await sweep("log-normal times, 8 slots", { ...uneven, slots: 8 }, repeats, 1.25)),
  ];
}

async function throughput({ repeats }) {
  const version = await temporalVersion();
  if (!version)
    throw new Error('"throughput" needs temporal on PATH: micromamba install -c conda-forge temporalio-cli');
  console.error(version);
  const workload = { ...NO_WAIT, tasks: 192, domains: 48 };
  const rate = ({ calls, ms }) => (calls / ms) * 1000;
  const { ours, theirs } = await medians(repeats, async () => {
    const [mine, peer] = [await runOnce(workload), await runOnTemporal(workload)];
    if (mine.calls !== peer.calls) throw new Error(`the graphs differ: ${mine.calls} and ${peer.calls} calls`);
    return { ours: rate(mine), theirs: rate(peer) };
  });
  return [row("calls a second / Temporal", "/s", ours, theirs, { atLeast: 3 })];
}

/** The work grows with the workers, so that linear scaling keeps the time the same. */
async function workers({ repeats }) {
  const timeWith = async (count) => {
    const workload = { tasks: 3 * count, domains: 3 * count, k: 2, ms: 1000, slots: 2 };
    return (await withProject(workload, (project) => runOnWorkers(project, count))).ms;
  };
  const ms = await medians(repeats, async () => ({
    1: await timeWith(1),
    4: await timeWith(4),
    16: await timeWith(16),
  }));
  return [4, 16].map((count) => faster(`${count} workers / linear`, ms[count], ms[1], { atLeast: 0.85 }));
}

function reading({ repeats }) {
  return withProject(BENCHMARK, async (project) => {
    await project.measure("run");
    const { read, rebuild, status, relaunch } = await medians(repeats, async () => {
      const timeOf = async (action) => (await project.measure(action)).ms;
      const before = { read: await timeOf("read"), rebuild: await timeOf("rebuild"), status: await timeOf("status") };
      const { ms, calls } = await project.measure("run");
      if (calls > 0) throw new Error(`the relaunch made ${calls} calls`);
      return { ...before, relaunch: ms };
    });
    return [
      row("rebuild / read and decode", "ms", rebuild, read, { atMost: 4 }),
      row("status / read and decode", "ms", status, read, { atMost: 1 }),
      row("relaunch / read and decode", "ms", relaunch, read, { atMost: 2 }),
    ];
  });
}

async function size({ repeats }) {
  const perTask = async (workload) => {
    const { ms, peakMb } = await withProject(workload, (project) => runOnWorkers(project, 1));
    return [ms / workload.tasks, peakMb];
  };
  const { small, large, peakMb } = await medians(repeats, async () => {
    const [small] = await perTask(BENCHMARK);
    const [large, peakMb] = await perTask({ ...BENCHMARK, tasks: 11_430, domains: 240 });
    return { small, large, peakMb };
  });
  return [
    row("time per task, 11,430 / 1,143", "ms", large, small, { atMost: 1.3 }),
    row("coordinator's peak memory / limit", "MB", peakMb, 500, { atMost: 1 }),
  ];
}

async function library({ repeats }) {
  const perTask = async (tasks) => (await runOnce({ ...NO_WAIT, tasks, domains: 1 })).ms / tasks;
  const { short, long } = await medians(repeats, async () => ({ short: await perTask(50), long: await perTask(500) }));
  return [row("time per task, one domain of 500 / 50", "ms", long, short, { atMost: 2 })];
}

/** No server is up, so `status` starts and stops one. */
function startup({ repeats }) {
  return withProject({ ...NO_WAIT, tasks: 6, domains: 2 }, async (project) => {
    await project.measure("run");
    await project.release();
    const timeOf = async (...args) =>
      (await execa(process.execPath, args, { ...BARE, cwd: project.directory })).durationMs;
    const { node, help, status } = await medians(repeats * STARTS_PER_REPEAT, async () => {
      return { node: await timeOf("-e", "0"), help: await timeOf(CLI, "--help"), status: await timeOf(CLI, "status") };
    });
    return [
      row("--help / node -e 0", "ms", help, node, { atMost: 4 }),
      row("status / node -e 0", "ms", status, node, { atMost: 15 }),
    ];
  });
}

function inRepositoryOf(files, repeats) {
  return withRepository(files, async (repository) => {
    const ready = await withWorker(repository, async (readyMs) => ({
      firstSolver: await readyMs("solver"),
      firstReader: await readyMs("proposer"),
      ...(await medians(repeats, async () => ({
        plain: await cloneAndCopyMs(repository),
        solver: await readyMs("solver"),
        reader: await readyMs("proposer"),
      }))),
    }));
    const [one, twenty] = [
      await runIn(repository, { tasks: 1, budgetUsd: 0 }),
      await runIn(repository, { tasks: 20, budgetUsd: 0 }),
    ];
    const rows = [
      row(`${files} files: a solver's workspace / clone and copy`, "ms", ready.solver, ready.plain, { atMost: 1.5 }),
      row("  a worker's first, with setup", "ms", ready.firstSolver, ready.plain),
      row("  another role's", "ms", ready.reader, ready.plain, { atMost: 0.1 }),
      row("  a worker's first of those", "ms", ready.firstReader, ready.plain),
      row("  the store with 20 tasks / with 1", "MB", twenty.storedMb, one.storedMb, { atMost: 1.3 }),
    ];
    return { rows, ...(await runIn(repository, { tasks: 1 })) };
  });
}

export const MEASURES = {
  async repository({ repeats }) {
    const [small, large] = [await inRepositoryOf(5_000, repeats), await inRepositoryOf(50_000, repeats)];
    return [
      ...small.rows,
      ...large.rows,
      row("a run of one task, 50,000 files / 5,000", "ms", large.ms, small.ms, { atMost: 12 }),
      row("  its peak memory", "MB", large.peakMb, small.peakMb, { atMost: 12 }),
    ];
  },
  async container({ repeats }) {
    const program = fileURLToPath(new URL("container.ts", import.meta.url));
    const { ours, bare } = JSON.parse(
      (await execa(process.execPath, ["--import", "tsx", program, `${repeats}`], BARE)).stdout,
    );
    return [row("a rollout in a container / a bare podman run", "ms", median(ours), median(bare), { atMost: 1.5 })];
  },
  async viewer({ repeats }) {
    const program = fileURLToPath(new URL("viewer.ts", import.meta.url));
    const timesAt = async (tasks) =>
      JSON.parse((await execa(process.execPath, ["--import", "tsx", program, `${tasks}`, `${repeats}`], BARE)).stdout);
    const [small, large] = [await timesAt(1_000), await timesAt(10_000)];
    return Object.keys(large).flatMap((name) => {
      const sides = (figure) => [large, small].map((times) => median(times[name].map((sample) => sample[figure])));
      return [
        row(`${name}, 10,000 tasks / 1,000`, "ms", ...sides("ms")),
        row("  the viewer's processor time", "ms", ...sides("busyMs"), name === "a live update" ? { atMost: 1.5 } : {}),
      ];
    });
  },
  startup,
  schedule,
  throughput,
  workers,
  reading,
  library,
  size,
};
