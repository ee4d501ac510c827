// Runs one whole learning, and checks what can be checked only at the end.
import { isDeepStrictEqual } from "node:util";
import { learnPassOf } from "../../../services/projections/learn/record.ts";
import { check } from "../audit.ts";
import { checkReplay } from "../replay.ts";
import type { Project } from "../scenario.ts";
import type { Subject } from "../simulate.ts";
import { Random, World } from "../world.ts";
import { LearningCluster } from "./cluster.ts";
import { learningOf, stockedFor } from "./scenario.ts";

const MAX_ROUGH_MS = 40_000;

/** The head of the grade log is left out, since faults are in that log too. */
function resultsOf({ main, audit }: LearningCluster) {
  const { learned, parts } = learnPassOf(main.record);
  const outcomes = parts.map(({ part, outcome: { grades: _, ...outcome } }) => [part, outcome]);
  return { learned: [learned.harness, learned.adopted, outcomes], answered: audit.answered };
}

const undisturbedResults = new Map<string, ReturnType<typeof resultsOf>>();

async function undisturbed(project: Project) {
  const key = JSON.stringify(project);
  if (!undisturbedResults.has(key)) {
    const stocked = await stockedFor(project.learning, { budgetUsd: null, draft: null });
    undisturbedResults.set(
      key,
      resultsOf(await new LearningCluster(new World(new Random(0), 0), project, stocked).run()),
    );
  }
  return undisturbedResults.get(key);
}

function countCases(world: World, { main }: LearningCluster): void {
  const { learned, parts, stages, inputs } = learnPassOf(main.record);
  const cases = {
    [main.record.launches[0].pins.by]: true,
    tested: parts.some(({ part }) => part.step === "test"),
    heat: parts.some(({ part }) => part.step === "heat"),
    adoptedTwice: learned.adopted.length > 1,
    merged: stages.some(({ label }) => label.includes("batch")),
    repaired: stages.some(({ rejections }) => rejections.length > 0),
    distillerFailed: stages.some(({ callFailed }) => callFailed),
    cutShort: inputs.lastAffordableRound !== undefined,
  };
  for (const [name, happened] of Object.entries(cases)) if (happened) world.count(name);
}

export const wholeLearning: Subject = (random, trace) => {
  const { project, settings } = learningOf(random);
  const world = new World(random, random.between(1, MAX_ROUGH_MS), trace);
  trace?.(JSON.stringify({ ...project, ...settings, calmAt: world.calmAt }));
  async function run(): Promise<void> {
    const cluster = await new LearningCluster(world, project, await stockedFor(project.learning, settings)).run();
    const { main, grades } = cluster;
    main.audit.checkLedger(main.record.ledger);
    // A verdict that comes after the last judging stays in its inbox, and is charged at its maximum.
    if (grades.server.inbox.size === 0) grades.audit.checkLedger(grades.record.ledger);
    for (const site of [main, grades]) checkReplay(site);
    countCases(world, cluster);
    if (main.audit.gaveUp || grades.audit.gaveUp) return;
    const rounds = learnPassOf(main.record).inputs.lastAffordableRound ?? project.learning.rounds;
    const [found, calm] = [
      resultsOf(cluster),
      await undisturbed({ ...project, learning: { ...project.learning, rounds } }),
    ];
    check(isDeepStrictEqual(found.learned, calm.learned), "the same results", "they differ from an undisturbed run's");
    // What was begun of a round that the budget cut off, and the test of an earlier round's harness, come on top.
    if (!main.record.launches.some(({ pins }) => pins.lastAffordableRound))
      check(
        isDeepStrictEqual(found.answered, calm.answered),
        "the same calls",
        "they differ from an undisturbed run's",
      );
    world.count("comparedWithUndisturbed");
  }
  return { world, run };
};
