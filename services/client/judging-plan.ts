import type { AgentSettings } from "../../events/agent.ts";
import { sayOfGrade } from "../../events/grade/reasons.ts";
import { digestsOnly } from "../base/blobs/digests.ts";
import { sum } from "../base/lists.ts";
import { ASSUMED_TOKENS, type AssumedTokens, type Basis, type Range, usdOf } from "../decisions/forecast.ts";
import { type Assignment, assignmentsOf, regradeFor } from "../launch/grade/assignments.ts";
import { type InputChars, promptSizes } from "../launch/grade/prompt-sizes.ts";
import { readGrades } from "../outputs/report/grades.ts";
import { loadJudgePrompt } from "../roles/prompts/load.ts";
import { BlobStore } from "../store/blob-store.ts";
import { judgeBasis } from "./forecasting.ts";
import { openGraded } from "./graded-run.ts";
import { chooseWork, type JudgeOptions, prepareToGrade } from "./judging.ts";
import type { Session } from "./session.ts";

export interface JudgingCounts {
  /** Those that the judge would be asked. */
  questions: number;
  /** Runs of a task's own check and comparisons with its expected reply, which are free. */
  checks: number;
  /** Stored verdicts that would serve. */
  reused: number;
}

export interface PlannedGrading extends JudgingCounts {
  id: string;
  /** Distinct ones. */
  outputs: number;
  /** Why nothing can be asked. */
  ungraded: string | null;
}

export interface JudgingPlan extends JudgingCounts {
  run: string;
  /** As it would be pinned. Null where every task has a check. */
  judge: AgentSettings | null;
  /** With `regrade`, whether one would begin, or one that was stopped would go on. */
  regrade: "begins" | "goes-on" | null;
  tasks: PlannedGrading[];
  inputChars: InputChars;
  /** Whether `inputChars` is scaled from a sample of the outputs. */
  estimated: boolean;
  /** Null when the judge has neither an earlier call nor a price to go by. */
  usd: Range | null;
  basis: Basis | null;
}

/** Prose has about four characters to a token, and figures and code as few as two. */
const CHARS_PER_TOKEN = { min: 2, max: 4 };

function tokensOfEach({ sharedChars, cachedChars, ownChars }: InputChars, questions: number): AssumedTokens {
  const chars = sharedChars + cachedChars + ownChars;
  const tokensAt = (charsPerToken: number) => Math.ceil(chars / questions / charsPerToken);
  const input = { min: tokensAt(CHARS_PER_TOKEN.max), max: tokensAt(CHARS_PER_TOKEN.min) };
  return { ...ASSUMED_TOKENS.judge, input, cachedShare: cachedChars / chars };
}

function plannedGrading({ task, examination: { asked, reason }, exam, missing }: Assignment): PlannedGrading {
  const calls = [...missing.values()].flat().length;
  return {
    id: task.id,
    outputs: missing.size,
    questions: asked?.by === "rubric" ? calls : 0,
    checks: asked?.by === "rubric" ? 0 : calls,
    reused: missing.size * (exam?.questions.length ?? 0) - calls,
    ungraded: reason && sayOfGrade(reason),
  };
}

export async function planJudging(session: Session, options: JudgeOptions): Promise<JudgingPlan> {
  const run = await openGraded(session);
  const { store, record } = run;
  const work = await chooseWork(session, run, options);
  const stored = new BlobStore(store, record.name, { grading: true });
  const unwritten = { ...digestsOnly, get: stored.get.bind(stored), read: stored.read.bind(stored) };
  const prepared = await prepareToGrade(session, run, work, unwritten);
  const grades = await readGrades(store, record.name);
  const regrade = work.regrades ? regradeFor(grades, work.outputs) : null;
  const assignments = assignmentsOf(grades, work.outputs, prepared.examinations, regrade);
  const tasks = assignments.map(plannedGrading);
  const total = (key: keyof JudgingCounts) => sum(tasks.map((task) => task[key]));
  const sizes = await promptSizes(
    run.blobs,
    await loadJudgePrompt(work.settings.prompts),
    assignments.filter((_, index) => tasks[index]?.questions),
    ({ task }) => prepared.rubricOf(task),
  );
  const questions = total("questions");
  const demand = { agent: prepared.agent, calls: { min: questions, max: questions } };
  const basis =
    questions > 0
      ? await judgeBasis(store, record.name, { ...demand, tokens: tokensOfEach(sizes.inputChars, questions) })
      : null;
  return {
    run: record.name,
    judge: assignments.some(({ exam }) => exam && !exam.check) ? prepared.agent : null,
    regrade: regrade && (regrade.goesOn ? "goes-on" : "begins"),
    questions,
    checks: total("checks"),
    reused: total("reused"),
    tasks,
    ...sizes,
    usd: usdOf(basis ? [basis] : []),
    basis,
  };
}
