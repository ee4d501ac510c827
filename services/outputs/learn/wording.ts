// What a learning's result says beyond an eval's, the same in the terminal, in Markdown and in JUnit XML.
import type { LearnStep } from "../../../events/learn/terms.ts";
import { costText, dollars } from "../../base/money.ts";
import { quoted } from "../../base/shell-quoting.ts";
import { counted, figure } from "../../base/wording.ts";
import { evidence, gateSentences, headline } from "../eval/wording.ts";
import type { LearnCandidate, LearnResult } from "./learn-result.ts";

const STEP_NAMES: Record<LearnStep, string> = {
  practise: "the practice",
  distil: "the distilling",
  heat: "the race's heat",
  final: "the race's final",
  test: "the test",
};

export const ENDINGS: Record<LearnCandidate["ending"], string> = {
  adopted: "won the final, and became current",
  "lost-final": "did not beat the current harness in the final",
  "lost-heat": "lost the heat to another candidate",
  racing: "is in the race",
  repeated: "made the same harness as another candidate",
  unchanged: "changed nothing",
  "fell-back": "made no harness that could be used",
};

export function whyUnchanged({ rounds }: LearnResult): { claim: string; next: string } {
  const endings = rounds.flatMap(({ candidates }) => candidates.map(({ ending }) => ending));
  if (endings.includes("lost-final"))
    return {
      claim: "no candidate beat your harness in the race",
      next: "To try again, add tasks, or raise --rounds: later distillers see what lost.",
    };
  if (endings.includes("fell-back"))
    return {
      claim: "the distillers made no harness that could be used",
      next: "The table says why. If an edit was too long, raise --max-growth.",
    };
  return {
    claim: endings.length > 0 ? "the distillers found no edit worth making" : "the practice found nothing to learn",
    next: "There is most to learn from tasks that your agent gets wrong, so add some of those.",
  };
}

export function learnHeadline(result: LearnResult): string {
  return result.verdict === "unchanged" ? `Unchanged: ${whyUnchanged(result).claim}` : headline(result);
}

/** It is paid on every later task, where learning is paid once. */
function costSentence({ arms: [learned, own] }: LearnResult): string | false {
  if (!learned?.perRollout || !own?.perRollout) return false;
  const [after, before] = [learned.perRollout.usd, own.perRollout.usd];
  if (learned.unpricedCalls + own.unpricedCalls > 0)
    return `Cost per task: ${costText({ ...learned, usd: after })} with the learned harness, and ${costText({ ...own, usd: before })} with yours.`;
  const percent = before > 0 ? Math.round((after / before - 1) * 100) : 0;
  const change = percent === 0 ? "" : ` (${figure(Math.abs(percent))}% ${percent > 0 ? "more" : "less"})`;
  return `Cost per task: ${dollars(after)} with the learned harness, against ${dollars(before)} with yours${change}.`;
}

/** A round is listed once its practice has ended. */
function ofRound({ step, rounds }: LearnResult): string {
  return step === "test" ? "" : ` of round ${rounds.length + Number(step === "practise")}`;
}

function testSentences(result: LearnResult): (string | false)[] {
  const { status, step, verdict, split, repeats, by, gate } = result;
  if (status !== "done")
    return [step !== null && `It has come as far as ${STEP_NAMES[step]}${ofRound(result)}.`, ...gateSentences(result)];
  if (verdict === "unchanged")
    return [
      "Your harness stays as it is, so there was nothing to test.",
      gate !== null && `The gate (--fail-on ${gate.failOn}) has no new harness to stop.`,
    ];
  const decider = by === "grades" ? "their own grading" : "the selector";
  return [
    `The test: ${counted(split.test.length, "task")} that no earlier step saw, ${counted(repeats, "rollout")} of each with each harness, decided by ${decider}.`,
    ...evidence(result),
    costSentence(result),
    ...gateSentences(result),
  ];
}

/** What the verdict rests on, and what weakens it. */
export function learnEvidence(result: LearnResult): string[] {
  const { harnessesTested, isCutShort, rounds, verdict } = result;
  const last = rounds.findLast(({ adopted }) => adopted)?.round;
  return [
    ...testSentences(result),
    harnessesTested > 1 &&
      verdict !== "unchanged" &&
      `This run has tested ${figure(harnessesTested)} different harnesses on these tasks. Each one more makes a false "better" likelier, so confirm this verdict on new tasks.`,
    isCutShort &&
      `The budget had no room for the rounds after round ${last ?? rounds.length}. To go on with them, raise --budget-usd.`,
  ].filter((sentence) => sentence !== false);
}

/** For a learning that has ended with a verdict. */
export function howToUse(result: LearnResult): string[] {
  const { verdict, run } = result;
  if (verdict === "unchanged") return [whyUnchanged(result).next];
  const apply = `harness2 apply --run ${/^\w[\w.-]*$/.test(run) ? run : quoted(run)} --to DIR`;
  if (verdict === "better") return [`To use it, read the diff and run "${apply}", where DIR holds your harness.`];
  if (verdict === "worse") return ["Keep your own harness."];
  return [
    `It is not shown to be better. More test tasks would tell more; "${apply} --unproven" writes it all the same.`,
  ];
}

/** The same, with where its files are. `folder` is its `learned/`. */
export function whatNext(result: LearnResult, folder: string, isWritten: boolean): string[] {
  const contents = "the harness, its diff and a report for a pull request";
  const files = isWritten ? `${folder} holds ${contents}.` : `"harness2 replay" writes ${contents} to ${folder}.`;
  return [...(result.verdict === "unchanged" ? [] : [files]), ...howToUse(result)];
}
