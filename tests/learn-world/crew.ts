// What the client does for `conduct`, over journals in memory. It follows services/client/learning.ts, drive.ts and judging.ts.
import { because } from "../../events/reasons.ts";
import { Rubric } from "../../events/rubric.ts";
import { getValue } from "../../services/base/blobs/blobs.ts";
import type { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { learnPlanOf } from "../../services/client/learn-plan.ts";
import { assignmentsOf } from "../../services/launch/grade/assignments.ts";
import { examinationOf } from "../../services/launch/grade/examination.ts";
import { proposeGrading, setQuestions } from "../../services/launch/grade/proposal.ts";
import { type Crew, goingOn } from "../../services/launch/learn/conduct.ts";
import type { Course } from "../../services/launch/learn/parts.ts";
import type { Proposal } from "../../services/launch/start.ts";
import { outputsToGrade } from "../../services/projections/deliveries.ts";
import { gradesIn } from "../../services/projections/grade/grades.ts";
import { learnLaunchOf } from "../../services/projections/learn/record.ts";
import { spentAtMost } from "../../services/projections/ledger.ts";
import { isLive, latestLaunch, launchNumber, type RunRecord } from "../../services/projections/run-record.ts";
import type { Scope } from "../../services/projections/scope.ts";
import { roundUsd } from "../../services/projections/spend.ts";
import { type LaunchStanding, launchStanding, summarizeRun } from "../../services/projections/summary.ts";
import type { Journal } from "../../services/store/journal/journal.ts";
import { chargeJudging } from "../../services/store/journal/judging.ts";
import { scopeOf } from "../../services/store/journal/stored-run.ts";

/** One launcher's view of a run. */
export interface Premises {
  /** Tells its launches from another launcher's. */
  name: string;
  main: Journal;
  grades: Journal;
  blobs: MemoryBlobs;
  /** Resolves when the launch has ended or been replaced. */
  work(journal: Journal, scope: Scope): Promise<void>;
}

/** There are no beacons, so a launch that is live counts as abandoned. */
async function start({ name, blobs }: Premises, journal: Journal, { pins, fields }: Proposal): Promise<Scope> {
  const { record } = journal.state;
  for (;;) {
    await journal.read();
    const launch = { ...fields, type: "launch.started", launch: launchNumber(record) + 1, beacon: name, pins } as const;
    await journal.appendToRun(() => (launchNumber(record) < launch.launch ? [launch] : []));
    if (latestLaunch(record)?.beacon === name) return scopeOf(blobs, launch);
  }
}

async function drive(premises: Premises, journal: Journal, scope: Scope) {
  const { record } = journal.state;
  let ending: LaunchStanding | undefined;
  function keepEnding(): void {
    if (launchNumber(record) === scope.launch && !isLive(record)) ending = launchStanding(record);
  }
  keepEnding();
  journal.on("message", keepEnding);
  await premises.work(journal, scope);
  await journal.read();
  journal.off("message", keepEnding);
  return { ...summarizeRun(record, scope, isLive(record) ? because("goes-on-elsewhere") : undefined), ...ending };
}

async function makeWay(other: Journal, budgetUsd: number | null): Promise<void> {
  await other.read();
  if (budgetUsd !== null)
    await other.stopLaunch(launchNumber(other.state.record), "interrupted", because("process-gone"));
}

async function judge(premises: Premises, { pins }: Course): Promise<LaunchStanding> {
  const { main, grades, blobs } = premises;
  const { record } = main.state;
  const scope = await scopeOf(blobs, latestLaunch(record));
  const outputs = outputsToGrade(record, scope);
  await grades.read();
  await makeWay(main, pins.budgetUsd);
  const judge = { agent: pins.agents.selector, prompt: pins.prompts.compare };
  const examinations = new Map();
  for (const { id, rubric } of scope.tasks)
    examinations.set(id, examinationOf(await getValue(blobs, Rubric, rubric), judge));
  const assignments = assignmentsOf(gradesIn(grades.state.record), outputs, examinations, null);
  const spentElsewhereUsd = roundUsd(spentAtMost(record.ledger).usd - (record.ledger.byRole.get("judge")?.usd ?? 0));
  const ofRun = { ...scope.pins, spentElsewhereUsd };
  const judging = await start(
    premises,
    grades,
    await proposeGrading(blobs, grades.state.record, assignments, judge, pins, ofRun),
  );
  await setQuestions(grades, assignments);
  const standing = await drive(premises, grades, judging);
  await main.read();
  await chargeJudging(main, grades.state.record);
  return standing;
}

export function crewOf(premises: Premises, course: Course): Crew {
  const { main, grades, blobs } = premises;
  const { record } = main.state;
  const forecaster = {
    ...{ store: undefined, record, blobs },
    rubricOf: ({ rubric }) => getValue(blobs, Rubric, rubric),
    judge: async () => course.pins.agents.selector,
  };
  return {
    record,
    blobs,
    async launch(proposal) {
      await main.read();
      await makeWay(grades, proposal.pins.budgetUsd);
      await chargeJudging(main, grades.state.record);
      return drive(premises, main, await start(premises, main, proposal));
    },
    judge: () => judge(premises, course),
    grades: () => grades.read().then(() => gradesIn(grades.state.record)),
    heldBackUsd: async (course) => (await learnPlanOf(forecaster, course)).heldBackUsd,
  };
}

/** As `resume` has it. A run with no launch yet starts from the beginning. */
export function resumed(record: RunRecord, course: Course): Course {
  const last = learnLaunchOf(record)?.pins ?? course.pins;
  return { ...course, pins: goingOn({ ...last, budgetUsd: course.pins.budgetUsd }) };
}
