// An eval's result, as a pure function of its two logs.

import type { ComparePins } from "../../../events/compare/events.ts";
import { sayOfCompare } from "../../../events/compare/reasons.ts";
import type { Side } from "../../../events/compare/terms.ts";
import type { Digest } from "../../../events/digest.ts";
import type { PinnedTask } from "../../../events/task.ts";
import { sum } from "../../base/lists.ts";
import { standingPass } from "../../projections/changes.ts";
import { notesOfComparison } from "../../projections/compare/method.ts";
import {
  type ComparePass,
  type CompareRecord,
  type CompareScope,
  rolloutsOfSide,
} from "../../projections/compare/record.ts";
import { answerOf, type Grade, type Grades, gradeOf } from "../../projections/grade/grades.ts";
import { roundUsd, sumOf } from "../../projections/spend.ts";
import type { Summary } from "../../projections/summary.ts";
import { mean, TIE_WIDTH } from "../statistics/bootstrap.ts";
import { differenceOf } from "../statistics/difference.ts";
import { resolutionOf } from "../statistics/resolution.ts";
import { gateCanFail, gotWorse, gotWorseByPairs } from "../statistics/worse-gate.ts";
import type { EvalArm, EvalGate, EvalResult, EvalTask } from "./eval-result.ts";

export const MAX_LEFT_OUT_SHARE = 0.2;

/** One task's evidence: each side's score for every repeat, or the signs of its pairs. */
interface Sample {
  candidate: number[];
  baseline: number[];
  signs: number[];
}

/** An output that makes a check fail, where that check can score another, is bad work and no fault of the grading. */
export function gradesOfOutputs(grades: Grades, task: string, outputs: (Digest | null)[][]): Grade[][] {
  const { judge, questions: [check] = [] } = grades.questions.get(task) ?? {};
  const answerOn = (output: Digest | null) =>
    output && check && judge === undefined ? answerOf(grades.record, task, output, check.id) : undefined;
  const checkWorks = outputs.flat().some((output) => answerOn(output)?.kind === "verdict");
  return outputs.map((side) =>
    side.map((output) => gradeOf(grades, task, checkWorks && answerOn(output)?.kind === "failed" ? null : output)),
  );
}

function sampleOf({ id }: PinnedTask, pass: ComparePass | undefined, grades: Grades): Sample | { problem: string } {
  if (!pass?.compared) return { problem: pass?.errors[0] ? sayOfCompare(pass.errors[0]) : "it has not finished" };
  const { reason, outputs, signs } = pass.compared;
  if (reason) return { problem: sayOfCompare(reason) };
  if (pass.inputs.by === "selector") return { candidate: [], baseline: [], signs };
  const graded = gradesOfOutputs(grades, id, outputs);
  const [candidate = [], baseline = []] = graded.map((side) =>
    side.flatMap((grade) => ("score" in grade ? grade.score : [])),
  );
  return graded.flat().find((grade) => "problem" in grade) ?? { candidate, baseline, signs };
}

function figuresOf(sample: Sample): Pick<EvalTask, "candidate" | "baseline" | "difference"> {
  const [candidate, baseline] = [mean(sample.candidate), mean(sample.baseline)];
  return {
    candidate,
    baseline,
    difference: candidate === null || baseline === null ? mean(sample.signs) : candidate - baseline,
  };
}

function armOf(
  side: Side,
  described: ComparePins["described"][number],
  passes: ComparePass[],
  tasks: EvalTask[],
  launch: number,
): EvalArm {
  const ended = (pass: ComparePass) => rolloutsOfSide(pass, side).filter(({ outcome }) => outcome);
  const rollouts = passes.flatMap(ended);
  const { usd, assumedUsd, unpricedCalls, inputTokens, outputTokens } = sumOf(rollouts.map(({ cost }) => cost));
  const count = rollouts.length;
  const seconds = sum(rollouts.map(({ ms = 0 }) => ms)) / 1000;
  const oldest = rollouts.reduce((time, { claimedAt = time }) => Math.min(time, claimedAt), Number.POSITIVE_INFINITY);
  return {
    name: side,
    harness: described.name,
    score: mean(tasks.flatMap((task) => task[side] ?? [])),
    usd,
    unpricedCalls,
    rollouts: count,
    perRollout:
      count > 0
        ? {
            usd: roundUsd((usd - assumedUsd) / count),
            tokens: (inputTokens + outputTokens) / count,
            seconds: seconds / count,
          }
        : null,
    alwaysOnChars: described.alwaysOnChars,
    reused: rollouts.filter(({ claimedIn }) => claimedIn !== launch).length,
    oldestRollout: Number.isFinite(oldest) ? new Date(oldest).toISOString() : null,
  };
}

/** `not-better` goes by the verdict. `worse` asks only whether these tasks got worse, so it uses every rollout. */
function gateOf(
  { failOn, by, confidence }: ComparePins,
  verdict: EvalResult["verdict"],
  samples: Sample[],
  tasks: EvalTask[],
): EvalGate | null {
  if (!failOn) return null;
  if (verdict === null) return { failOn, failed: false, p: null, broke: [] };
  const testWorse = () =>
    by === "grades"
      ? gotWorse(samples, confidence)
      : gotWorseByPairs(
          samples.map(({ signs }) => signs),
          confidence,
        );
  const { failed, p } = failOn === "worse" ? testWorse() : { failed: verdict !== "better", p: null };
  const worse = failed ? tasks.filter(({ difference }) => (difference ?? 0) < -TIE_WIDTH) : [];
  return {
    failOn,
    failed,
    p,
    broke: worse.sort((a, b) => (a.difference ?? 0) - (b.difference ?? 0)).map(({ id }) => id),
  };
}

/** `summary` says how the eval stands, its judging included. There is a verdict only once all of it is done. */
export function evaluationOf(
  { record, scope }: { record: CompareRecord; scope: CompareScope },
  grades: Grades,
  summary: Summary,
): EvalResult {
  const { pins } = scope;
  const { by, confidence, repeats, entrants, described } = pins;
  const [passes, samples]: [ComparePass[], Sample[]] = [[], []];
  const tasks = scope.tasks.map((task): EvalTask => {
    const pass = standingPass(record, scope, task);
    const sample = sampleOf(task, pass, grades);
    const common = { id: task.id, domain: task.domain, outputs: `tasks/${task.id}`, notes: notesOfComparison(pass) };
    if (pass) passes.push(pass);
    if ("problem" in sample)
      return { ...common, candidate: null, baseline: null, difference: null, leftOut: sample.problem };
    samples.push(sample);
    return { ...common, ...figuresOf(sample), leftOut: null };
  });
  const { run, status, reason, reasonCode, spend } = summary;
  const { failOn } = pins;
  const isGateBlind = failOn !== null && !gateCanFail({ failOn, by, tasks: samples.length, repeats, confidence });
  const tooManyLeftOut =
    status === "done" && (isGateBlind || tasks.length - samples.length > tasks.length * MAX_LEFT_OUT_SHARE);
  const gaps = tasks.flatMap(({ difference }) => difference ?? []);
  // A lead in an unfinished eval is not shown, so that nobody stops on it.
  const difference =
    status === "done" && entrants.length > 1 && !tooManyLeftOut ? differenceOf(gaps, confidence) : null;
  const verdict = difference?.verdict ?? null;
  const total = (count: "shown" | "disagreed") => sum(passes.map(({ compared }) => compared?.[count] ?? 0));
  return {
    run,
    status,
    reason,
    reasonCode,
    by,
    confidence,
    repeats,
    verdict,
    tooManyLeftOut,
    arms: entrants.flatMap(({ side }, index) =>
      described[index] ? armOf(side, described[index], passes, tasks, scope.launch) : [],
    ),
    difference,
    resolution: verdict === "within-noise" || verdict === "too-few" ? resolutionOf(gaps, confidence) : null,
    orders: by === "selector" ? { shown: total("shown"), disagreed: total("disagreed") } : null,
    gate: gateOf(pins, verdict, samples, tasks),
    tasks,
    spend,
  };
}
