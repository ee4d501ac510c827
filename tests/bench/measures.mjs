// Each measure returns rows. A row's two sides are measured in turn, several times, and their medians compared.
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { installedSize } from "./installed.mjs";
import { learningPath, writeLearning } from "./learning.mjs";
import { installPeers, rolloutsPerSecond, TOOLS } from "./peers.mjs";
import { BARE, CLI, runOnce, runOnWorkers, withProject } from "./project.mjs";
import { cloneAndCopyMs, runIn, withRepository, withWorker } from "./repository.mjs";
import { barrierSchedule, criticalPath, totalWork } from "./schedules.mjs";
import { runOnTemporal, temporalVersion } from "./temporal/run.mjs";

const SWEEP = { tasks: 12, domains: 4, k: 3, ms: 1000, slots: 64 };
const UNEVEN = { ...SWEEP, sigma: 0.8, seed: 1 };
const ORIGINAL_WIDTHS = { perTask: 2, reviewers: 2 };
const NO_WAIT = { k: 2, slots: 256 };
const BENCHMARK = { ...NO_WAIT, tasks: 1143, domains: 24 };
const STARTS_PER_REPEAT = 5;
/** With fewer, `learn` refuses to start. */
const MIN_TEST_TASKS = 5;
const LARGEST_PACKAGES = 10;

const scaled = (count, scale, least = 1) => Math.max(least, Math.round(count * scale));
const counted = (count) => count.toLocaleString("en-US");

function shrunk(workload, scale, leastTasks = 1) {
  return { ...workload, tasks: scaled(workload.tasks, scale, leastTasks), domains: scaled(workload.domains, scale) };
}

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

async function sweep(name, workload, repeats, atMost, speedUp = undefined) {
  const { ms } = await medians(repeats, () => runOnce(workload));
  const bound = Math.max(criticalPath(workload), totalWork(workload) / workload.slots);
  const rows = [row(`${name} / lower bound`, "ms", ms, bound, { atMost })];
  if (!speedUp) return rows;
  return [
    ...rows,
    faster(`${name}: speed-up on the original's schedule`, ms, barrierSchedule(workload, ORIGINAL_WIDTHS), speedUp),
    faster(`${name}: speed-up on barriers alone`, ms, barrierSchedule(workload)),
  ];
}

async function schedule({ repeats, scale }) {
  const uneven = shrunk(UNEVEN, scale);
  return [
    ...(await sweep("equal times", shrunk(SWEEP, scale), repeats, 1.06, {})),
    ...(await sweep("log-normal times", uneven, repeats, 1.1, { atLeast: 1.9 })),
    ...(await sweep("log-normal times, 8 slots", { ...uneven, slots: 8 }, repeats, 1.25)),
  ];
}

async function throughput({ repeats, scale }) {
  const version = await temporalVersion();
  if (!version)
    throw new Error('"throughput" needs temporal on PATH: micromamba install -c conda-forge temporalio-cli');
  console.error(version);
  const workload = shrunk({ ...NO_WAIT, tasks: 192, domains: 48 }, scale);
  const rate = ({ calls, ms }) => (calls / ms) * 1000;
  const { ours, theirs } = await medians(repeats, async () => {
    const [mine, peer] = [await runOnce(workload), await runOnTemporal(workload)];
    if (mine.calls !== peer.calls) throw new Error(`the graphs differ: ${mine.calls} and ${peer.calls} calls`);
    return { ours: rate(mine), theirs: rate(peer) };
  });
  return [row("calls a second / Temporal", "/s", ours, theirs, { atLeast: 4 })];
}

async function peers({ repeats, scale }) {
  const calls = scaled(1_600, scale);
  console.error(await installPeers());
  const { harness2, inspect, promptfoo } = await medians(repeats, async () => {
    const rates = {};
    for (const tool of Object.keys(TOOLS)) rates[tool] = await rolloutsPerSecond(tool, calls);
    console.error(
      Object.entries(rates)
        .map(([tool, rate]) => `${tool} ${rate.toFixed(1)} /s`)
        .join(", "),
    );
    return rates;
  });
  return [
    row("eval's rollouts a second / Inspect", "/s", harness2, inspect, { atLeast: 2.5 }),
    row("eval's rollouts a second / promptfoo", "/s", harness2, promptfoo),
  ];
}

/** The work grows with the workers, so that linear scaling keeps the time the same. */
async function timeWithWorkers(count, scale) {
  const tasks = scaled(3, scale) * count;
  const workload = { tasks, domains: tasks, k: 2, ms: 1000, slots: 2 };
  return (await withProject(workload, (project) => runOnWorkers(project, count))).ms;
}

/** The calls, their times and the slots in all stay the same. Only the number of processes that share the slots differs. */
async function coordinatorCpuWith(count, scale) {
  const tasks = scaled(96, scale, 8);
  const workload = { tasks, domains: tasks, k: 2, ms: 1000, sigma: 0.3, slots: 32 / count };
  const { workers, cpuMsPerCall } = await withProject(workload, (project) =>
    runOnWorkers(project, count, "coordinate"),
  );
  if (workers !== count) throw new Error(`${workers} of ${count} workers made calls`);
  return cpuMsPerCall;
}

async function workers({ repeats, scale }) {
  const { oneMs, fourMs, oneCpu, sixteenCpu } = await medians(repeats, async () => ({
    oneMs: await timeWithWorkers(1, scale),
    fourMs: await timeWithWorkers(4, scale),
    oneCpu: await coordinatorCpuWith(1, scale),
    sixteenCpu: await coordinatorCpuWith(16, scale),
  }));
  return [
    faster("4 workers / linear", fourMs, oneMs, { atLeast: 0.85 }),
    row("coordinator's CPU per call, 16 workers / 1", "ms", sixteenCpu, oneCpu, { atMost: 1.2 }),
  ];
}

/** It has more slots than any step can fill. The steps' own rows show where time is lost. */
async function learn({ repeats, scale }) {
  const workload = { ...shrunk(UNEVEN, scale, MIN_TEST_TASKS), thrifty: true, slots: 256 };
  let path;
  const { ms, ...begunMs } = await medians(repeats, () =>
    withProject(workload, async (project) => {
      writeLearning(project.directory, workload);
      const { ms, made, begunMs } = await project.measure("learn");
      path = learningPath(workload, made);
      return { ms, ...begunMs, practise: 0 };
    }),
  );
  const steps = Object.keys(path);
  const pathMs = steps.reduce((total, step) => total + path[step], 0);
  return [
    row("learn, log-normal times / critical path", "ms", ms, pathMs, { atMost: 1.1 }),
    ...steps.map((step, index) =>
      row(`  ${step}`, "ms", (begunMs[steps[index + 1]] ?? ms) - begunMs[step], path[step]),
    ),
  ];
}

async function installed() {
  const { mb, packages } = await installedSize();
  return [
    row("installed size / limit", "MB", mb, 148, { atMost: 1 }),
    ...packages.slice(0, LARGEST_PACKAGES).map((each) => row(`  ${each.name} / all`, "MB", each.mb, mb)),
  ];
}

function reading({ repeats, scale }) {
  return withProject(shrunk(BENCHMARK, scale), async (project) => {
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

async function size({ repeats, scale }) {
  const [few, many] = [shrunk(BENCHMARK, scale), shrunk({ ...BENCHMARK, tasks: 11_430, domains: 240 }, scale)];
  const perTask = async (workload) => {
    const { ms, peakMb } = await withProject(workload, (project) => runOnWorkers(project, 1));
    return [ms / workload.tasks, peakMb];
  };
  const { small, large, peakMb } = await medians(repeats, async () => {
    const [small] = await perTask(few);
    const [large, peakMb] = await perTask(many);
    return { small, large, peakMb };
  });
  return [
    row(`time per task, ${counted(many.tasks)} / ${counted(few.tasks)}`, "ms", large, small, { atMost: 1.3 }),
    row("coordinator's peak memory / limit", "MB", peakMb, 500, { atMost: 1 }),
  ];
}

async function library({ repeats, scale }) {
  const [few, many] = [scaled(50, scale), scaled(500, scale)];
  const perTask = async (tasks) => (await runOnce({ ...NO_WAIT, tasks, domains: 1 })).ms / tasks;
  const { short, long } = await medians(repeats, async () => ({
    short: await perTask(few),
    long: await perTask(many),
  }));
  return [row(`time per task, one domain of ${many} / ${few}`, "ms", long, short, { atMost: 2 })];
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
      row("status / node -e 0", "ms", status, node, { atMost: 8 }),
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
  async repository({ repeats, scale }) {
    const [few, many] = [scaled(5_000, scale, 100), scaled(50_000, scale, 100)];
    const [small, large] = [await inRepositoryOf(few, repeats), await inRepositoryOf(many, repeats)];
    return [
      ...small.rows,
      ...large.rows,
      row(`a run of one task, ${counted(many)} files / ${counted(few)}`, "ms", large.ms, small.ms, { atMost: 12 }),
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
  async viewer({ repeats, scale }) {
    const [few, many] = [scaled(1_000, scale), scaled(10_000, scale)];
    const program = fileURLToPath(new URL("viewer.ts", import.meta.url));
    const timesAt = async (tasks) =>
      JSON.parse((await execa(process.execPath, ["--import", "tsx", program, `${tasks}`, `${repeats}`], BARE)).stdout);
    const [small, large] = [await timesAt(few), await timesAt(many)];
    return Object.keys(large).flatMap((name) => {
      const sides = (figure) => [large, small].map((times) => median(times[name].map((sample) => sample[figure])));
      return [
        row(`${name}, ${counted(many)} tasks / ${counted(few)}`, "ms", ...sides("ms")),
        row("  the viewer's processor time", "ms", ...sides("busyMs"), name === "a live update" ? { atMost: 1.5 } : {}),
      ];
    });
  },
  startup,
  schedule,
  learn,
  throughput,
  peers,
  workers,
  reading,
  library,
  size,
  installed,
};
