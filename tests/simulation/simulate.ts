// Runs one seed and checks what can be checked only at the end.
import { isDeepStrictEqual } from "node:util";
import { digestOf } from "../../events/digest.ts";
import type { Pass } from "../../machines/pass.ts";
import { messageOf } from "../../services/base/user-error.ts";
import { apply, faultOf, newState, passOf, type State } from "../../services/decisions/state.ts";
import { chainHead, type RunRecord } from "../../services/projections/run-record.ts";
import { parseLogged } from "../../services/store/log.ts";
import { check } from "./audit.ts";
import { Cluster } from "./cluster.ts";
import { methodIn, type Project, resultsOf, scenarioOf } from "./scenario.ts";
import { Random, World } from "./world.ts";

const MAX_ROUGH_MS = 20_000;
const REPLAY = "replay gives the same state";

export interface Trial {
  seed: number;
  /** The invariant that broke, and how. */
  failure?: string;
  counts: Map<string, number>;
}

const undisturbedResults = new Map<string, ReturnType<typeof resultsOf>>();

async function undisturbed(project: Project) {
  const key = JSON.stringify(project);
  if (!undisturbedResults.has(key)) {
    const cluster = await new Cluster(new World(new Random(0), 0), project, { budgetUsd: null, draft: null }).run();
    undisturbedResults.set(key, resultsOf(project, cluster.record));
  }
  return undisturbedResults.get(key);
}

function machinesOf(pass: Pass | undefined) {
  if (!pass) return undefined;
  const instances = [pass.task, ...pass.parts.values(), ...[...pass.calls.values()].map(({ instance }) => instance)];
  return instances.map(({ snapshot }) => [snapshot.value, snapshot.context]);
}

const factsOf = ({ run, ...facts }: RunRecord) => [run.snapshot.value, run.snapshot.context, facts];

/** Folds the stored bytes afresh, through the machines. A coordinator that stopped on the way must agree with it there. */
function checkReplay({ server, coordinators, record }: Cluster): void {
  const replayed = newState(record.name, record.log);
  const lastSeqOf = (state: State) => Math.max(...[...state.record.heads.values()].map(({ seq }) => seq));
  const views = coordinators.map(({ journal: { state } }) => ({ state, lastSeq: lastSeqOf(state) }));
  for (const [index, bytes] of server.log.stored.entries()) {
    const message = parseLogged(index + 1, bytes, record.log);
    const { task, seq } = message;
    apply(replayed, message);
    if (task !== null) check(!faultOf(replayed, task), REPLAY, `message ${seq}: ${faultOf(replayed, task)}`);
    for (const { state, lastSeq } of views) {
      if (task !== null && chainHead(state.record, task)?.seq === seq) {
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

export async function simulate(seed: number, trace?: (line: string) => void): Promise<Trial> {
  const random = new Random(seed);
  const { project, settings } = scenarioOf(random);
  const world = new World(random, random.between(1, MAX_ROUGH_MS), trace);
  trace?.(JSON.stringify({ ...project, ...settings, calmAt: world.calmAt }));
  try {
    const cluster = await new Cluster(world, project, settings).run();
    cluster.audit.checkLedger(cluster.record.ledger);
    checkReplay(cluster);
    world.count(methodIn(project).vocabulary.method.name);
    if (project.deadlyRole) world.count("deadlyCall");
    if (!cluster.audit.gaveUp) {
      const same = isDeepStrictEqual(resultsOf(project, cluster.record), await undisturbed(project));
      check(same, "the same results", "they differ from an undisturbed run's");
      world.count("comparedWithUndisturbed");
    }
    return { seed, counts: world.counts };
  } catch (error) {
    trace?.(error instanceof Error ? `${error.stack}` : "");
    return { seed, counts: world.counts, failure: messageOf(error) };
  }
}

/** The failures among seeds 1 to `seeds`, and in how many seeds each thing happened. */
export async function simulateMany(seeds: number, onTrial?: (trial: Trial) => void) {
  const failures: Trial[] = [];
  const reached = new Map<string, number>();
  for (let seed = 1; seed <= seeds; seed++) {
    const trial = await simulate(seed);
    onTrial?.(trial);
    if (trial.failure) failures.push(trial);
    for (const name of trial.counts.keys()) reached.set(name, (reached.get(name) ?? 0) + 1);
  }
  return { failures, reached };
}

export function describeFailure({ seed, failure }: Trial): string {
  return `Seed ${seed} broke "${failure}"; replay it with: npm run simulate -- --seed ${seed}`;
}
