import { assign, setup } from "xstate";
import type { Digest } from "../../events/digest.ts";
import type { Exam, GradeEvent, GradeInputs } from "../../events/grade/events.ts";
import { gradeReason } from "../../events/grade/reasons.ts";
import { type CallRequest, type Timed, type Wanting, wanting } from "../wants.ts";

/** A large rubric has only this many calls open at once, so that each look at what waits stays quick. */
export const MAX_OPEN_QUESTIONS = 128;

export interface GradeRequest extends CallRequest {
  output: Digest;
  question: Exam["questions"][number];
}

export interface GradeContext {
  generation: number;
  inputs: GradeInputs;
  requests: GradeRequest[];
  /** Those that are asked for and have not ended. */
  open: GradeRequest[];
  ended: number;
  /** Calls that ended with no verdict. */
  gaps: number;
}

function requestsOf({ outputs, questions, check }: Exam): GradeRequest[] {
  return outputs.flatMap((output, index) =>
    questions.map((question) => {
      const label = question.criterion === null ? "check" : `criterion${question.criterion + 1}`;
      const id = `output${index + 1}/${label}`;
      return { id, role: "judge", mode: "judge", label, prompt: "judge", agent: check, output, question };
    }),
  );
}

const { wantsEvent, wantsCalls } = wanting<GradeEvent, GradeRequest>();

/** The grading of one task: every question is asked of every output. */
export const gradeMachine = setup({
  types: {} as {
    input: Extract<GradeEvent, { type: "pass.opened" }>;
    context: GradeContext;
    events: Timed<GradeEvent>;
    meta: Wanting<GradeContext>;
  },
  guards: { allEnded: ({ context }) => context.ended === context.requests.length },
  actions: {
    countAnswer: assign(({ context: { requests, open, ended, gaps }, event }) => {
      if (event.type !== "call.ended") return {};
      const next = requests[MAX_OPEN_QUESTIONS + ended] ?? [];
      return {
        open: open.filter(({ id }) => id !== event.call).concat(next),
        ended: ended + 1,
        gaps: gaps + Number(event.outcome.kind !== "verdict"),
      };
    }),
  },
}).createMachine({
  id: "grade",
  context: ({ input: { generation, inputs } }) => {
    const requests = requestsOf(inputs.exam);
    return { generation, inputs, requests, open: requests.slice(0, MAX_OPEN_QUESTIONS), ended: 0, gaps: 0 };
  },
  initial: "asking",
  states: {
    asking: {
      meta: wantsCalls(({ open }) => open),
      on: { "call.ended": { actions: "countAnswer" } },
      always: { guard: "allEnded", target: "closing" },
    },
    closing: {
      meta: wantsEvent(({ generation, gaps }) => ({
        type: "task.ended",
        generation,
        status: gaps > 0 ? "partial" : "ok",
        errors: gaps > 0 ? [gradeReason("verdicts-missing", { count: gaps })] : [],
      })),
      on: { "task.ended": "ended" },
    },
    ended: { type: "final" },
  },
});
