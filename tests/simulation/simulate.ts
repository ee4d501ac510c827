// Runs one seed and checks what can be checked only at the end.
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../services/base/user-error.ts";
import { check } from "./audit.ts";
import { Cluster } from "./cluster.ts";
import { checkReplay } from "./replay.ts";
import { methodIn, type Project, resultsOf, scenarioOf } from "./scenario.ts";
import { Random, World } from "./world.ts";

const MAX_ROUGH_MS = 20_000;

/** Draws a scenario, and gives its world and a way to run and check it. */
export type Subject = (random: Random, trace?: (line: string) => void) => { world: World; run(): Promise<void> };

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
    undisturbedResults.set(key, resultsOf(project, cluster.site.record));
  }
  return undisturbedResults.get(key);
}

/** A run of one method. */
export const oneMethod: Subject = (random, trace) => {
  const { project, settings } = scenarioOf(random);
  const world = new World(random, random.between(1, MAX_ROUGH_MS), trace);
  trace?.(JSON.stringify({ ...project, ...settings, calmAt: world.calmAt }));
  async function run(): Promise<void> {
    const { site } = await new Cluster(world, project, settings).run();
    site.audit.checkLedger(site.record.ledger);
    checkReplay(site);
    world.count(methodIn(project).vocabulary.method.name);
    if (project.deadlyRole) world.count("deadlyCall");
    if (site.audit.gaveUp) return;
    const same = isDeepStrictEqual(resultsOf(project, site.record), await undisturbed(project));
    check(same, "the same results", "they differ from an undisturbed run's");
    world.count("comparedWithUndisturbed");
  }
  return { world, run };
};

export async function simulate(seed: number, trace?: (line: string) => void, subject = oneMethod): Promise<Trial> {
  const { world, run } = subject(new Random(seed), trace);
  try {
    await run();
    return { seed, counts: world.counts };
  } catch (error) {
    trace?.(error instanceof Error ? `${error.stack}` : "");
    return { seed, counts: world.counts, failure: messageOf(error) };
  }
}

/** The failures among so many seeds, and in how many seeds each thing happened. */
export async function simulateMany(seeds: number, onTrial?: (trial: Trial) => void, subject = oneMethod, from = 1) {
  const failures: Trial[] = [];
  const reached = new Map<string, number>();
  for (let seed = from; seed < from + seeds; seed++) {
    const trial = await simulate(seed, undefined, subject);
    onTrial?.(trial);
    if (trial.failure) failures.push(trial);
    for (const name of trial.counts.keys()) reached.set(name, (reached.get(name) ?? 0) + 1);
  }
  return { failures, reached };
}

export function describeFailure({ seed, failure }: Trial, subject = oneMethod): string {
  return `Seed ${seed} broke "${failure}"; replay it with: npm run simulate --${subject === oneMethod ? "" : " --learn"} --seed ${seed}`;
}
