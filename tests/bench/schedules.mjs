// How long a workload would take with no engine at all, under each way of ordering its calls. All in milliseconds.
import { domainsOf, durationOf, phasesOf } from "./workload.mjs";

const sum = (values) => values.reduce((total, value) => total + value, 0);

function timedDomains(workload, timeOf) {
  const timed = (phases) => Object.entries(phases).map(([name, calls]) => [name, calls.map(timeOf)]);
  return domainsOf(workload).map((tasks) =>
    tasks.map((task) => Object.fromEntries(timed(phasesOf(task, workload.k, workload)))),
  );
}

const timesOf = (workload) => (call) => durationOf(call, workload);

export function totalWork(workload) {
  return sum(timedDomains(workload, timesOf(workload)).flat().flatMap(Object.values).flat());
}

/** Only what the method needs is waited for. Bases and triage read no library, so they wait for no other task. */
export function criticalPath(workload, timeOf = timesOf(workload)) {
  const slowestPair = (first, second) => Math.max(...first.map((ms, index) => ms + second[index]));
  const endOf = (turn, { bases, triage = [], proposals, probes, compositions, finals, selection, reflection }) =>
    Math.max(turn, Math.max(...bases) + sum(triage)) +
    slowestPair(proposals, probes) +
    slowestPair(compositions, finals) +
    sum([...selection, ...reflection]);
  return Math.max(...timedDomains(workload, timeOf).map((tasks) => tasks.reduce(endOf, 0)));
}

/**
 * A barrier after every phase, and domains side by side. At most `perTask` calls of a task run at once, and at most
 * `reviewers` calls that are not the solver's overall, first come first served.
 */
export function barrierSchedule(
  workload,
  { perTask = Infinity, reviewers = Infinity } = {},
  timeOf = timesOf(workload),
) {
  const timed = (call) => ({ ms: timeOf(call), reviews: call.role !== "solver" });
  const phasesIn = (task) => Object.values(phasesOf(task, workload.k, workload)).map((calls) => calls.map(timed));
  const domains = domainsOf(workload).map((tasks) => ({ phases: tasks.flatMap(phasesIn), begun: 0 }));
  const [running, queued] = [[], []];
  for (let now = 0; ; ) {
    for (const domain of domains) {
      while (domain.begun === 0 && domain.phases[0]?.length === 0) domain.phases.shift();
      for (; domain.begun < perTask && domain.phases[0]?.length > 0; domain.begun++) {
        queued.push({ ...domain.phases[0].shift(), domain });
      }
    }
    for (const call of [...queued]) {
      if (call.reviews && running.filter(({ reviews }) => reviews).length >= reviewers) continue;
      queued.splice(queued.indexOf(call), 1);
      running.push({ ...call, end: now + call.ms });
    }
    const ended = running.sort((a, b) => a.end - b.end).shift();
    if (!ended) return now;
    ended.domain.begun--;
    now = ended.end;
  }
}
