import { z } from "zod";
import { reasonMaker, sentence, speaker } from "../reason.ts";
import { ENGINE_SENTENCES } from "../reasons.ts";

const GRADE_SENTENCES = {
  "no-rubric": sentence({}, () => "the task has no rubric or check"),
  "no-criteria": sentence({}, () => "its rubric has no criteria"),
  "bad-rubric": sentence({ problem: z.string() }, ({ problem }) => problem),
  "exam-changed": sentence({}, () => "its outputs or questions changed"),
  "verdicts-missing": sentence({ count: z.int() }, ({ count }) => `${count} of its questions got no verdict`),
};

export const gradeReason = reasonMaker(GRADE_SENTENCES);
export const sayOfGrade = speaker({ ...ENGINE_SENTENCES, ...GRADE_SENTENCES });
