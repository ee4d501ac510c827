import type { Part } from "../../events/refine/terms.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import { MemoryBlobs } from "../base/blobs/memory-blobs.ts";
import { sum } from "../base/lists.ts";
import { confidenceLevel, parseOrRefuse } from "../base/parsing/fields.ts";
import { type Range, totalOf, usdOf } from "../decisions/forecast.ts";
import type { Plan } from "../decisions/plan.ts";
import { agentNeeded, type Examination, examinationOf } from "../launch/grade/examination.ts";
import { pinJudge } from "../launch/grade/prepare.ts";
import { checkPriced } from "../launch/priced.ts";
import { checkRunName, stemOf, variantName } from "../launch/run-name.ts";
import { loadJudgeSettings } from "../launch/settings/judge-settings.ts";
import { loadSettings, type RunOptions } from "../launch/settings/settings.ts";
import { gridOf, parseAxes, type SweepOptions } from "../launch/sweep/grid.ts";
import { roundUsd } from "../projections/spend.ts";
import { readRubric } from "../tasks/pin-rubric.ts";
import { sourceOf } from "../tasks/sources.ts";
import { checkHands } from "./drive.ts";
import { lookAtEndNeeds } from "./end-needs.ts";
import { checkAnyGradable, judgeOptionsOf } from "./judging.ts";
import type { Launchable } from "./launch-steps.ts";
import { planRefinement, refinement } from "./launching.ts";
import type { Session } from "./session.ts";
import { spentBySweep } from "./sweep-budget.ts";

export interface SweptRun {
  run: string;
  k: number;
  seed: number | null;
  ablate: Part[];
}

export interface SweepPlan extends Pick<Plan, "calls" | "usd" | "ceilingUsd" | "budgetUsd"> {
  sweep: string;
  /** In the order in which they are launched. */
  runs: (SweptRun & Plan)[];
  /** What the judge would be asked, and that cost on top. Checks are free. */
  judging: { questions: Range; usd: Range | null };
  /** By every run of this name so far, with their judging. */
  spentUsd: number;
}

export interface PreparedSweep {
  sweep: string;
  budgetUsd: number | null;
  confidence: number | undefined;
  runs: { swept: SweptRun; options: RunOptions; launchable: Awaited<ReturnType<typeof refinement>> }[];
}

/** The most that a run's grading needs of a worker. It refuses a run that could not be graded. */
async function judgeNeeded(session: Session, options: RunOptions, { run, settings, source, stream }: Launchable) {
  const judging = await loadJudgeSettings(session.location, judgeOptionsOf(options), session.cwd, settings);
  const judge = await pinJudge(session.location, judging, new MemoryBlobs());
  const all: Examination[] = [];
  for (const task of stream) all.push(examinationOf(await readRubric(digestsOnly, source, task), judge));
  checkAnyGradable(run, all);
  const needed = agentNeeded(all, judge.agent);
  if (settings.budgetUsd !== undefined) checkPriced({ judge: needed });
  return needed;
}

export async function prepareSweep(session: Session, given: SweepOptions): Promise<PreparedSweep> {
  const { seed, k, verdicts, confidence: level, ...common } = given;
  const confidence = parseOrRefuse(confidenceLevel.optional(), level, () => "--confidence");
  const axes = parseAxes(given);
  const settings = await loadSettings(session.location, common, session.cwd);
  const grid = gridOf(axes, settings);
  const sweep = checkRunName(session.location.run ?? `${stemOf((session.source ?? sourceOf(settings)).name)}-sweep`);
  const runs: PreparedSweep["runs"] = [];
  for (const variant of grid) {
    const run = variantName(sweep, variant);
    const options = { ...common, ...variant };
    // All runs have the same tasks and harness, so the first says what there is to say of them.
    const launchable = await refinement(session, options, { run, quiet: runs.length > 0 });
    runs.push({ swept: { run, ...variant, seed: variant.seed ?? null }, options, launchable });
  }
  return { sweep, budgetUsd: settings.budgetUsd ?? null, confidence, runs };
}

/** Planning a run also holds it against its last launch. With `toLaunch`, this machine must be able to do it all. */
export async function planOfSweep(
  session: Session,
  prepared: PreparedSweep,
  toLaunch: boolean,
  signal?: AbortSignal,
): Promise<SweepPlan> {
  const { sweep, budgetUsd } = prepared;
  const runs: SweepPlan["runs"] = [];
  const seeds = new Set<number | null>();
  for (const { swept, options, launchable } of prepared.runs) {
    // A seed can change which tasks a run has, and so what its grading needs.
    if (!seeds.has(swept.seed)) {
      const judge = await judgeNeeded(session, options, launchable);
      if (toLaunch) await checkHands(session, { ...launchable.agents, judge }, launchable.settings, signal);
      seeds.add(swept.seed);
    }
    if (toLaunch) await lookAtEndNeeds(session, launchable, launchable.settings);
    runs.push({ ...swept, ...(await planRefinement(session, launchable, options)) });
  }
  const judging = runs.flatMap((run) => run.judging?.basis ?? []);
  const ceilings = runs.flatMap(({ ceilingUsd }) => ceilingUsd ?? []);
  return {
    sweep,
    runs,
    calls: totalOf(runs.map(({ calls }) => calls)),
    usd: usdOf(runs.flatMap(({ basis }) => basis)),
    judging: { questions: totalOf(judging.map(({ calls }) => calls)), usd: usdOf(judging) },
    ceilingUsd: ceilings.length === runs.length ? roundUsd(sum(ceilings)) : null,
    spentUsd: await spentBySweep(await session.existingStore(), sweep),
    budgetUsd,
  };
}

export async function planSweep(session: Session, options: SweepOptions): Promise<SweepPlan> {
  return planOfSweep(session, await prepareSweep(session, options), false);
}
