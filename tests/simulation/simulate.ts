// Runs one seed and checks what can be checked only at the end.
import { isDeepStrictEqual } from "node:util";
import { digestOf, digestOfBytes } from "../../events/digest.ts";
import { decodeMessage } from "../../events/message.ts";
import type { Pass } from "../../machines/pass.ts";
import { messageOf } from "../../services/base/user-error.ts";
import { apply, faultOf, newState, passOf, type State } from "../../services/decisions/state.ts";
import { lessonsOf } from "../../services/projections/refine/library.ts";
import type { RunRecord } from "../../services/projections/run-record.ts";
import { check } from "./audit.ts";
import { Cluster } from "./cluster.ts";
import { type Project, scenarioOf, tasksOf } from "./scenario.ts";
import { Random, World } from "./world.ts";

const MAX_ROUGH_MS = 20_000;
const REPLAY = "replay gives the same state";

export interface Verdict {
  seed: number;
  /** The invariant that broke, and how. */
  failure?: string;
  counts: Map<string, number>;
}

function resultsOf({ record, project }: Cluster) {
  const tasks = tasksOf(project);
  const outputs = tasks.map(({ id }) => {
    const pass = record.tasks.get(id)?.pass;
    return [pass?.status, project.modes.map((mode) => pass?.modes[mode]?.selection?.chosen)];
  });
  return { outputs, lessons: lessonsOf(record, tasks) };
}

const undisturbedResults = new Map<string, ReturnType<typeof resultsOf>>();

function undisturbed(project: Project) {
  const key = JSON.stringify(project);
  const results =
    undisturbedResults.get(key) ??
    resultsOf(new Cluster(new World(new Random(0), 0), project, { budgetUsd: null, draft: null }).run());
  undisturbedResults.set(key, results);
  return results;
}

function machinesOf(pass: Pass | undefined) {
  if (!pass) return undefined;
  const instances = [pass.task, ...pass.parts.values(), ...[...pass.calls.values()].map(({ instance }) => instance)];
  return instances.map(({ snapshot }) => [snapshot.value, snapshot.context]);
}

const factsOf = ({ run, ...facts }: RunRecord) => [run.snapshot.value, run.snapshot.context, facts];

/** Folds the stored bytes afresh, through the machines. A coordinator that stopped on the way must agree with it there. */
function checkReplay({ server, coordinators, record }: Cluster): void {
  const replayed = newState(record.name);
  const lastSeqOf = (state: State) => Math.max(...[...state.record.heads.values()].map(({ seq }) => seq));
  const views = coordinators.map(({ state }) => ({ state, lastSeq: lastSeqOf(state) }));
  for (const [index, bytes] of server.log.stored.entries()) {
    const message = { ...decodeMessage(bytes), seq: index + 1, hash: digestOfBytes(bytes) };
    const { task, seq } = message;
    apply(replayed, message);
    if (task !== null) check(!faultOf(replayed, task), REPLAY, `message ${seq}: ${faultOf(replayed, task)}`);
    for (const { state, lastSeq } of views) {
      if (task !== null && state.record.heads.get(task)?.seq === seq) {
        // By digest, since the codec drops a field that is undefined.
        const [theirs, ours] = [state, replayed].map((view) => digestOf(machinesOf(passOf(view, task)) ?? null));
        check(theirs === ours, REPLAY, `a coordinator's machines for ${task} differ at message ${seq}`);
      }
      if (lastSeq !== seq || !isDeepStrictEqual(state.record.heads, replayed.record.heads)) continue;
      const [theirs, ours] = [state, replayed].map((view) => [view.record.ledger.total, view.reservations]);
      check(isDeepStrictEqual(theirs, ours), REPLAY, `a coordinator's money differs at message ${seq}`);
    }
  }
  check(isDeepStrictEqual(factsOf(replayed.record), factsOf(record)), REPLAY, "the records differ");
}

export function simulate(seed: number, trace?: (line: string) => void): Verdict {
  const random = new Random(seed);
  const { project, settings } = scenarioOf(random);
  const world = new World(random, random.between(1, MAX_ROUGH_MS), trace);
  trace?.(JSON.stringify({ ...project, ...settings, calmAt: world.calmAt }));
  try {
    const cluster = new Cluster(world, project, settings).run();
    cluster.audit.checkLedger(cluster.record.ledger);
    checkReplay(cluster);
    if (project.deadlyRole) world.count("deadlyCall");
    if (!cluster.audit.gaveUp) {
      const same = isDeepStrictEqual(resultsOf(cluster), undisturbed(project));
      check(same, "the same outputs and lessons", "they differ from an undisturbed run's");
      world.count("comparedWithUndisturbed");
    }
    return { seed, counts: world.counts };
  } catch (error) {
    trace?.(error instanceof Error ? `${error.stack}` : "");
    return { seed, counts: world.counts, failure: messageOf(error) };
  }
}

/** The failures among seeds 1 to `seeds`, and in how many seeds each thing happened. */
export function simulateMany(seeds: number, onVerdict?: (verdict: Verdict) => void) {
  const failures: Verdict[] = [];
  const reached = new Map<string, number>();
  for (let seed = 1; seed <= seeds; seed++) {
    const verdict = simulate(seed);
    onVerdict?.(verdict);
    if (verdict.failure) failures.push(verdict);
    for (const name of verdict.counts.keys()) reached.set(name, (reached.get(name) ?? 0) + 1);
  }
  return { failures, reached };
}

export function describeFailure({ seed, failure }: Verdict): string {
  return `Seed ${seed} broke "${failure}"; replay it with: npm run simulate -- --seed ${seed}`;
}
