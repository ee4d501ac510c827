import { z } from "zod";
import { encode } from "../../../events/codec.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import { ExamTask, GRADE, type QuestionsSet } from "../../../events/grade/events.ts";
import type { LaunchPins } from "../../../events/launch.ts";
import { type Blobs, getValue, putValue } from "../../base/blobs/blobs.ts";
import { gradesIn } from "../../projections/grade/grades.ts";
import { isLive, latestLaunch, type RunRecord } from "../../projections/run-record.ts";
import type { Journal } from "../../store/journal/journal.ts";
import type { JudgeSettings } from "../settings/judge-settings.ts";
import type { Proposal } from "../start.ts";
import type { Assignment } from "./assignments.ts";
import type { PreparedJudging } from "./prepare.ts";

/** Tasks are graded in any order, so they need no domains to keep them apart. */
const ONE_DOMAIN = "all";
const MAX_SHARING_EVENTS = 64;
const MAX_SHARED_BYTES = 64 * 1024;

export interface GradeProposal extends Proposal {
  /** How many verdicts are missing. */
  questions: number;
  assignments: Assignment[];
}

/** A live judging's list, if that is these tasks and some that it has graded since. It can then be joined. */
async function liveListWith(
  grading: Blobs,
  grades: RunRecord,
  tasks: ExamTask[],
  graded: ExamTask[],
): Promise<Digest | undefined> {
  const list = isLive(grades) ? latestLaunch(grades)?.pins.tasks : undefined;
  if (!list) return undefined;
  const listed = new Set((await getValue(grading, z.array(ExamTask), list)).map(digestOf));
  const isListed = (task: ExamTask) => listed.has(digestOf(task));
  return tasks.every(isListed) && listed.size === tasks.length + graded.filter(isListed).length ? list : undefined;
}

/** Only tasks that lack a verdict are in the launch. */
export async function proposeGrading(
  grading: Blobs,
  grades: RunRecord,
  assignments: Assignment[],
  { agent, prompt, benchmark }: PreparedJudging,
  { retry, leaseSeconds, budgetUsd }: JudgeSettings,
  { spentElsewhereUsd, repository, heldBackUsd }: Pick<LaunchPins, "spentElsewhereUsd" | "repository" | "heldBackUsd">,
): Promise<GradeProposal> {
  const [tasks, graded]: [ExamTask[], ExamTask[]] = [[], []];
  let questions = 0;
  for (const { task, exam, missing } of assignments) {
    const count = [...missing.values()].flat().length;
    if (exam) (count > 0 ? tasks : graded).push({ ...task, domain: ONE_DOMAIN, exam });
    questions += count;
  }
  const pins: LaunchPins = {
    method: GRADE,
    tasks: (await liveListWith(grading, grades, tasks, graded)) ?? (await putValue(grading, tasks)),
    prompts: { judge: prompt },
    agents: { judge: agent },
    retry,
    leaseSeconds,
    domainsAtOnce: null,
    budgetUsd,
    ...(budgetUsd !== null && { spentElsewhereUsd, heldBackUsd }),
    keepStale: false,
    ...(benchmark && { benchmark }),
    ...(repository && { repository }),
  };
  return { pins, questions, assignments };
}

/** Appends wait for each other and for the disk, so small events share one. */
function* inMessages(events: QuestionsSet[]): Generator<QuestionsSet[]> {
  let [message, bytes]: [QuestionsSet[], number] = [[], 0];
  for (const event of events) {
    const size = encode(event).length;
    if (message.length === MAX_SHARING_EVENTS || (message.length > 0 && bytes + size > MAX_SHARED_BYTES)) {
      yield message;
      [message, bytes] = [[], 0];
    }
    message.push(event);
    bytes += size;
  }
  if (message.length > 0) yield message;
}

/** Logs every task's questions and weights where they have changed, also of tasks that need no call. */
export async function setQuestions(journal: Journal, assignments: Assignment[]): Promise<void> {
  const logged = gradesIn(journal.state.record).questions;
  const changed = assignments.flatMap((assignment) => {
    const [task, { questions, reason, asked, regrade }] = [assignment.task.id, assignment.examination];
    const judge = asked?.by === "rubric" ? (asked.agent.model ?? asked.agent.command?.join(" ")) : undefined;
    const event: QuestionsSet = {
      type: "questions.set",
      task,
      questions,
      reason,
      judge,
      rubric: asked?.rubric,
      regrade,
    };
    return digestOf(logged.get(task) ?? null) === digestOf(event) ? [] : [event];
  });
  for (const events of inMessages(changed)) await journal.appendForMethod(() => events);
}
