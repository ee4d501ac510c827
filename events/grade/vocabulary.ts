import { z } from "zod";
import { digestOf } from "../digest.ts";
import { messagesOf, type Unchecked, type Vocabulary } from "../message.ts";
import { ExamTask, GRADE, GradeEvent, GradeRunEvent } from "./events.ts";
import { sayOfGrade } from "./reasons.ts";

/** Stands for the list of tasks and for the seal of a launch in format 1, which stored neither. */
export const NOT_STORED = digestOf([]);

/** Format 1 did not log these, so its launches are read as ended, and none is ever resumed. */
const UNLOGGED_PINS = {
  method: GRADE,
  tasks: NOT_STORED,
  retry: { attempts: 1, delaySeconds: 0 },
  leaseSeconds: 1,
  domainsAtOnce: null,
  budgetUsd: null,
  keepStale: false,
};

/** Format 1 had no passes. Its attempts are read as they are, and each names its call by `verdictId`. */
function upcast({ task, events }: Unchecked): Unchecked {
  const [first] = events;
  if (first?.type === "questions.set") {
    const { problem, ...set } = first;
    return { task: null, events: [{ ...set, task, reason: problem }] };
  }
  if (first?.type !== "judging.started") return { task, events };
  const { judging: launch, beacon, agent, prompt, benchmark } = first;
  const pins = { ...UNLOGGED_PINS, agents: { judge: agent }, prompts: { judge: prompt }, benchmark };
  return {
    task,
    events: [
      { type: "launch.started", launch, beacon, pins },
      { type: "launch.ended", launch, status: "done", seal: NOT_STORED },
    ],
  };
}

export const gradeVocabulary: Vocabulary = {
  method: GRADE,
  ...messagesOf(GradeRunEvent, GradeEvent),
  tasks: z.array(ExamTask),
  say: sayOfGrade,
  upcast,
};
