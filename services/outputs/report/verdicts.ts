// Every verdict behind a score, with its criterion and reason. Those are grading material, and are read only here.
import type { Digest } from "../../../events/digest.ts";
import type { Question } from "../../../events/grade/events.ts";
import { type GradedBy, gradedBy, Rubric } from "../../../events/rubric.ts";
import { type BlobReader, DamagedBlobError, getValue } from "../../base/blobs/blobs.ts";
import { mapAtMost } from "../../base/concurrency.ts";
import type { ArmName, ArmOutput, GradedTask } from "../../projections/grade/gradebook.ts";
import { type Grades, lastCallFor, NOT_JUDGED } from "../../projections/grade/grades.ts";
import { criterionText } from "../../roles/judge/question-text.ts";
import { checksOutput, judgesReason } from "../../roles/judge/reasons.ts";
import { isForbidden } from "../../store/errors.ts";

const CRITERIA_AT_ONCE = 16;
const NOTHING_DELIVERED = "Nothing was delivered, so nothing was asked.";
const FORBIDDEN = "these credentials may not read grading material";
const DAMAGED = 'some grading material is missing or damaged; "harness2 verify" names it';

/** One question's answer on one output. */
export interface Verdict {
  arm: ArmName;
  /** Which base, from 1. Null in any other arm. */
  rollout: number | null;
  /** The delivered folder's digest, or null if nothing was delivered. */
  output: string | null;
  /** 1 is a pass and 0 a fail, and a check may give anything between. Null when ungraded. */
  score: number | null;
  /** The judge's reason, what the check printed, or the expected reply beside the one that came. */
  reason: string | null;
  /** Why there is no score. */
  ungraded: string | null;
}

export interface CriterionVerdicts {
  /** Its place in the rubric, from 1. */
  number: number;
  /** Null for a check or an expected reply. */
  text: string | null;
  weight: number;
  verdicts: Verdict[];
}

export interface TaskVerdicts {
  run: string;
  task: string;
  /** Null if the task has not been judged, has nothing to grade by, or its rubric cannot be read. */
  gradedBy: GradedBy | null;
  /** The model or program that judged a rubric. */
  judge: string | null;
  arms: { arm: ArmName; score: number | null; ungraded: string | null }[];
  criteria: CriterionVerdicts[];
  /** Why texts or reasons are left out. */
  unread: string | null;
}

export async function verdictsOf(
  grading: BlobReader,
  grades: Grades,
  { id: task, arms }: Pick<GradedTask, "id" | "arms">,
  outputs: ArmOutput[],
): Promise<TaskVerdicts> {
  const set = grades.questions.get(task);
  let unread: string | null = null;

  /** The scores are in the log, so they are shown also to one who cannot read what lies behind them. */
  function noteUnread(error: unknown): undefined {
    if (!isForbidden(error) && !(error instanceof DamagedBlobError)) throw error;
    unread = isForbidden(error) ? FORBIDDEN : DAMAGED;
    return undefined;
  }

  const rubric = set?.rubric ? await getValue(grading, Rubric, set.rubric).catch(noteUnread) : undefined;
  const readReason = rubric && (gradedBy(rubric) === "rubric" ? judgesReason : checksOutput);

  async function answerOn(output: Digest | null, question: Question) {
    if (output === null) return { score: 0, reason: NOTHING_DELIVERED, ungraded: null };
    const { outcome, trajectory } = lastCallFor(grades.record, task, output, question.id) ?? {};
    const reason = (trajectory && (await readReason?.(grading, trajectory).catch(noteUnread))) || null;
    if (outcome?.kind === "verdict") return { score: outcome.score, reason, ungraded: null };
    return { score: null, reason, ungraded: outcome?.kind === "failed" ? outcome.message : NOT_JUDGED };
  }

  const criteria = await mapAtMost(
    CRITERIA_AT_ONCE,
    [...(set?.questions.entries() ?? [])],
    async ([place, question]) => {
      const criterion = rubric?.check ? undefined : rubric?.criteria[place];
      const verdicts: Verdict[] = [];
      for (const delivered of outputs) verdicts.push({ ...delivered, ...(await answerOn(delivered.output, question)) });
      const text = criterion ? criterionText(criterion).trimEnd() : null;
      return { number: place + 1, text, weight: question.weight, verdicts };
    },
  );
  return {
    run: grades.record.name,
    task,
    gradedBy: rubric ? gradedBy(rubric) : null,
    judge: set?.judge ?? null,
    arms: Object.entries(arms).map(([arm, { score, ungraded }]) => ({ arm: arm as ArmName, score, ungraded })),
    criteria,
    unread,
  };
}
