// One task of a comparison: for each repeat, what each side scored, and what the selector or the judge said.
import type { CompareInputs, ComparePins, SidesCompared, Sign } from "../../events/compare/events.ts";
import { COMPARE, Side } from "../../events/compare/terms.ts";
import { isEvent } from "../../events/task-events.ts";
import { POSITIONS } from "../../machines/compare/pairs.ts";
import { type CompareContext, pairsSettled, repeatLabels, rolloutId } from "../../machines/compare/task-context.ts";
import { UserError } from "../base/user-error.ts";
import { gradesOfOutputs } from "../outputs/eval/evaluation.ts";
import { verdictsOf } from "../outputs/report/verdicts.ts";
import { TIE_WIDTH } from "../outputs/statistics/bootstrap.ts";
import { taskEventsIn } from "../projections/events.ts";
import type { Grade } from "../projections/grade/grades.ts";
import { pinsOfLaunch } from "../projections/run-record.ts";
import { BlobStore } from "../store/blob-store.ts";
import { pageOf } from "./paging.ts";
import type { WatchedRun } from "./watched-run.ts";

const CRITERIA_PER_PAGE = 25;

type Asked = { task: string; pass: number };

async function passAt(run: WatchedRun, at: number, { task, pass }: Asked) {
  let context: CompareContext | undefined;
  let [launch, compared]: [number, SidesCompared?] = [0];
  for (const [event, , method] of taskEventsIn(await run.messagesOf(task, at))) {
    if (event.generation !== pass || method.name !== COMPARE.name) continue;
    if (isEvent(event, "pass.opened", "pass.kept")) launch = event.launch;
    if (isEvent(event, "pass.opened"))
      context = { generation: pass, inputs: event.inputs as CompareInputs, outcomes: {}, unserved: null };
    if (isEvent(event, "call.ended") && context) context.outcomes[event.call] = event.outcome;
    if (event.type === "sides.compared") compared = event as SidesCompared;
  }
  if (!context) throw new UserError(`Task "${task}" has no comparison in pass ${pass}.`);
  return { context, compared, pins: pinsOfLaunch(run.timeline.record, launch) as ComparePins };
}

function signOfGrades([candidate, baseline]: (Grade | undefined)[]): Sign | undefined {
  if (!candidate || !baseline || !("score" in candidate && "score" in baseline)) return undefined;
  const gap = candidate.score - baseline.score;
  return Math.abs(gap) <= TIE_WIDTH ? 0 : gap > 0 ? 1 : -1;
}

export async function sides(run: WatchedRun, at: number, asked: Asked) {
  const { context, compared, pins } = await passAt(run, at, asked);
  const { entrants, by } = context.inputs;
  const isGraded = by === "grades" && compared?.reason === null;
  const graded = isGraded ? gradesOfOutputs(await run.grades.now(), asked.task, compared.outputs) : [];
  const pairs = pairsSettled(context);
  const repeats = repeatLabels(context.inputs).map((label, repeat) => {
    const grades = entrants.map((_, index) => graded[index]?.[repeat]);
    const { sign, calls = [] } = pairs[repeat] ?? {};
    return {
      /** For the candidate. Undefined while the pair is open. */
      sign: by === "grades" ? signOfGrades(grades) : compared?.reason === null ? sign : undefined,
      rollouts: entrants.map(({ side }, index) => ({ call: rolloutId(side, label), grade: grades[index] })),
      // In the first order the candidate is shown first.
      showings: calls.map((call, order) => {
        const shown = order === 0 ? Side.options : Side.options.toReversed();
        return { call, sides: Object.fromEntries(POSITIONS.map((id, place) => [id, shown[place]])) };
      }),
    };
  });
  const named = entrants.map(({ side, harness }, index) => ({ side, harness, name: pins.described[index]?.name }));
  return { by, entrants: named, repeats };
}

/** Criteria and reasons are grading material. Whose credentials may not read it gets the scores alone. */
export async function verdicts(run: WatchedRun, at: number, asked: Asked & { repeat: number; page: number }) {
  const { context, compared } = await passAt(run, at, asked);
  if (compared?.reason !== null) return null;
  // What is graded is a rollout's verification where it has one, and the event names that.
  const outputs = context.inputs.entrants.map(({ side }, index) => ({
    arm: side,
    rollout: asked.repeat,
    output: compared.outputs[index]?.[asked.repeat - 1] ?? null,
  }));
  const grading = new BlobStore(run.store, run.log.run, { grading: true });
  const task = { id: asked.task, arms: {} };
  const { criteria, gradedBy, judge, unread } = await verdictsOf(grading, await run.grades.now(), task, outputs);
  return { ...pageOf(criteria, asked.page, CRITERIA_PER_PAGE), gradedBy, judge, unread };
}
