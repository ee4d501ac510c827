// A learning's steps, round by round, as far as they have come.
import type { ComparePins } from "../../events/compare/events.ts";
import { keyOfPart, type LearningPart, type PartOutcome } from "../../events/learn/parts.ts";
import { modeOf } from "../../machines/learn/context.ts";
import { oneLine } from "../base/wording.ts";
import { isUnderWay, nextSteps } from "../outputs/eval/wording.ts";
import type { LearnRound } from "../outputs/learn/learn-result.ts";
import { ENDINGS, howToUse, learnEvidence, learnHeadline } from "../outputs/learn/wording.ts";
import type { LearnPass } from "../projections/learn/record.ts";
import { markAt, type Timeline } from "../projections/timeline.ts";
import { comparisonAt } from "./comparisons.ts";
import { launchShown } from "./launch-views.ts";
import { launchesOfParts, learningAt } from "./learnings.ts";
import type { WatchedRun } from "./watched-run.ts";

const MAX_ERROR_CHARS = 300;

/** A part that is wanted or done, with the launches that it has had. */
interface Part {
  part: LearningPart;
  outcome?: PartOutcome;
  launches: Timeline["launches"];
}

async function progressOf(run: WatchedRun, at: number, launch: number | undefined) {
  if (launch === undefined) return undefined;
  const { scope, until } = await launchShown(run, at, launch);
  const marks = scope.tasks.map(({ id }) => markAt(run.timeline.tasks.get(id)?.marks, until));
  const ended = marks.filter((mark) => mark?.launch === launch && mark.status !== null).length;
  return { launch, ended, total: marks.length };
}

async function raceOf(run: WatchedRun, at: number, { part, outcome, launches }: Part) {
  const winner = outcome?.kind === "raced" ? outcome.winner : undefined;
  const pinsOf = ({ pins }: Part["launches"][number]) => pins as ComparePins;
  const first = launches.map(pinsOf).find(({ upcoming }) => upcoming);
  const runners = ("candidates" in part ? part.candidates : []).map(async ({ label }) => {
    const launch = launches.findLast((one) => pinsOf(one).described[0]?.name === label)?.launch;
    const result = launch === undefined ? undefined : (await comparisonAt(run, at, launch)).result;
    return {
      label,
      won: label === winner,
      progress: await progressOf(run, at, launch),
      difference: result?.difference,
      /** The candidate whose launch makes its rollouts too. */
      rolledOutWith: first?.described[0]?.name,
    };
  });
  return { isDone: winner !== undefined, runners: await Promise.all(runners) };
}

/** Every distiller that has begun. One that reads a batch of the practice makes a draft, and no candidate. */
function distillersOf(pass: LearnPass, round: number, candidates: LearnRound["candidates"]) {
  const calls = [...pass.calls].filter(([, { mode }]) => mode === modeOf(round));
  const lastCalls = new Map(calls.map(([id]) => [id.split("/")[1] ?? id, id]));
  const distillers = [...lastCalls].map(([label, call]) => {
    const stage = pass.stages.find((ended) => ended.mode === modeOf(round) && ended.label === label);
    const { ending, error } = candidates.find((candidate) => candidate.label === label) ?? {};
    const fate = ending && pass.status ? ENDINGS[ending] : stage ? "has ended" : "is distilling";
    const text = error ? `${fate}: ${oneLine(error, MAX_ERROR_CHARS)}` : fate;
    return { label, task: pass.inputs.task.id, call, pass: pass.calls.get(call)?.from, text };
  });
  return distillers.sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
}

export async function learning(run: WatchedRun, at: number) {
  const { result, pass, pins } = await learningAt(run, at);
  const launches = launchesOfParts(run, at);
  const parts = [...(pass?.parts ?? []), ...(pass?.wanted ? [{ part: pass.wanted }] : [])].map(
    (known): Part => ({ ...known, launches: launches.get(keyOfPart(known.part)) ?? [] }),
  );
  const partOf = (step: LearningPart["step"], round?: number) =>
    parts.find(({ part }) => part.step === step && (part.step === "test" || part.round === round));
  const latest = (part: Part | undefined) => progressOf(run, at, part?.launches.at(-1)?.launch);

  async function roundOf(round: number) {
    const [heat, final] = [partOf("heat", round), partOf("final", round)];
    const { practised, candidates = [] } = result.rounds[round - 1] ?? {};
    return {
      round,
      practice: { progress: await latest(partOf("practise", round)), practised, from: round === 1 ? pins.from : null },
      distillers: pass ? distillersOf(pass, round, candidates) : [],
      heat: heat && (await raceOf(run, at, heat)),
      final: final && (await raceOf(run, at, final)),
    };
  }
  const begun = Math.max(parts.filter(({ part }) => part.step === "practise").length, 1);
  const next = isUnderWay(result) || at < run.seqAt() ? [] : result.verdict ? howToUse(result) : nextSteps(result);
  return {
    verdict: result.gate?.failed ? ("gate-failed" as const) : result.verdict,
    headline: learnHeadline(result),
    sentences: [...learnEvidence(result), ...next],
    step: result.step,
    isUnderWay: isUnderWay(result),
    split: { train: result.split.train.length, test: result.split.test.length },
    plannedRounds: pins.rounds,
    rounds: await Promise.all(Array.from({ length: begun }, (_, index) => roundOf(index + 1))),
    test: await latest(partOf("test")),
  };
}
