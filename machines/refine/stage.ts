import { assign, setup } from "xstate";
import type { Digest } from "../../events/digest.ts";
import type { EditOutcome, Outcome, Rollout } from "../../events/outcome.ts";
import type { Reason } from "../../events/reason.ts";
import type { RefineEvent, RefineEventOf } from "../../events/refine/events.ts";
import { refineReason } from "../../events/refine/reasons.ts";
import type { TaskEvent } from "../../events/task-events.ts";
import type { Timed, Wanting } from "../wants.ts";
import { wantsCalls, wantsEvent } from "./requests.ts";
import { asRollout } from "./rollouts.ts";

export type StageInput = RefineEventOf<"stage.started"> & {
  /** With false it ends as soon as it has its harness, and its `rollout` is a failed one. */
  isProbed?: boolean;
  /** It asks the task's machine before it rolls out. */
  mayShare?: boolean;
};

/** Names a stage among the parts of its pass. */
export const stageId = ({ mode, label }: TaskEvent & { mode: string; label: string }) => `${mode}/${label}`;

interface StageContext {
  stage: StageInput;
  /** The outcome of each attempt so far. */
  attempts: Outcome[];
  harness: Digest;
  error: Reason | null;
  rollout: Rollout | null;
  shares?: string;
}

function editsOf({ attempts }: StageContext): EditOutcome[] {
  return attempts.filter((outcome) => outcome.kind === "edit");
}

/** Every attempt's reason is kept, so that a second error does not hide the first. */
function whyFallenBack(context: StageContext): Reason {
  const attempts = context.attempts.map((outcome) => {
    if (outcome.kind === "edit") return refineReason("edit-rejected", { problems: outcome.problems.join("; ") });
    if (outcome.kind !== "failed") return refineReason("not-an-edit", { kind: outcome.kind });
    return refineReason(outcome.failure === "evidence" ? "no-evidence" : "call-failed", { message: outcome.message });
  });
  return refineReason("fell-back", { attempts });
}

const editing = wantsCalls<StageContext>((context) => {
  const { mode, label, role, prompt, round, start, sees } = context.stage;
  const rejected = editsOf(context).at(-1);
  const id = `${mode}/${label}/${rejected ? "repair" : "edit"}`;
  const { harness, problems } = rejected ?? { harness: start, problems: [] };
  return [{ id, mode, label, role, prompt, round, sees, start, harness, problems }];
});

const announcing = wantsEvent<StageContext>(({ stage: { generation, mode, label }, harness }) => ({
  type: "stage.edited",
  generation,
  mode,
  label,
  harness,
}));

const rollingOut = wantsCalls<StageContext>(({ stage: { mode, label }, harness }) => [
  { id: `${mode}/${label}/rollout`, role: "solver", prompt: "solve", mode, label, harness },
]);

const ending = wantsEvent<StageContext>((context) => {
  const { generation, mode, label, start } = context.stage;
  const calls = context.attempts.filter((outcome) => outcome.kind !== "failed" || outcome.failure !== "evidence");
  const edits = editsOf(context);
  return {
    type: "stage.ended",
    generation,
    mode,
    label,
    start,
    harness: context.harness,
    notes: context.error === null ? (edits.at(-1)?.notes ?? null) : null,
    attempts: calls.length,
    rejections: edits.map((edit) => edit.problems).filter((problems) => problems.length > 0),
    error: context.error,
    callFailed: calls.length > edits.length,
    rollout: asRollout(context.rollout),
    ...(context.shares && { shares: context.shares }),
  };
});

function editIn(event: Timed<RefineEvent>): EditOutcome | undefined {
  return event.type === "call.ended" && event.outcome.kind === "edit" ? event.outcome : undefined;
}

/** One attempt to write a harness, with its repair, and the rollout of whatever harness it ends with. */
export const stageMachine = setup({
  types: {} as {
    input: StageInput;
    context: StageContext;
    events: Timed<RefineEvent>;
    meta: Wanting<StageContext>;
  },
  guards: {
    admitted: ({ event }) => editIn(event)?.problems.length === 0,
    rejected: ({ event }) => editIn(event) !== undefined,
    unprobed: ({ context }) => context.stage.isProbed === false,
    mayShare: ({ context }) => context.stage.mayShare === true,
    shared: ({ event }) => event.type === "stage.directed" && event.shares !== null,
  },
  actions: {
    keepAttempt: assign(({ context, event }) =>
      event.type === "call.ended" ? { attempts: [...context.attempts, event.outcome] } : {},
    ),
    adoptEdit: assign(({ context }) => ({ harness: editsOf(context).at(-1)?.harness ?? context.harness })),
    explainFallback: assign(({ context }) => ({ error: whyFallenBack(context) })),
    keepShared: assign(({ event }) =>
      event.type === "stage.directed" && event.shares
        ? { rollout: event.shares.rollout, shares: event.shares.label }
        : {},
    ),
    keepRollout: assign(({ event }) => (event.type === "call.ended" ? { rollout: asRollout(event.outcome) } : {})),
  },
}).createMachine({
  id: "stage",
  context: ({ input }) => ({ stage: input, attempts: [], harness: input.start, error: null, rollout: null }),
  initial: "editing",
  states: {
    editing: {
      meta: editing,
      on: {
        "call.ended": [
          { guard: "admitted", target: "edited.admitted", actions: "keepAttempt" },
          { guard: "rejected", target: "repairing", actions: "keepAttempt" },
          { target: "edited.fallenBack", actions: "keepAttempt" },
        ],
      },
    },
    repairing: {
      meta: editing,
      on: {
        "call.ended": [
          { guard: "admitted", target: "edited.admitted", actions: "keepAttempt" },
          { target: "edited.fallenBack", actions: "keepAttempt" },
        ],
      },
    },
    edited: {
      initial: "admitted",
      states: { admitted: { entry: "adoptEdit" }, fallenBack: { entry: "explainFallback" } },
      always: [
        { guard: "unprobed", target: "closing" },
        { guard: "mayShare", target: "announcing" },
        { target: "rollingOut" },
      ],
    },
    announcing: { meta: announcing, on: { "stage.edited": "awaitingDirection" } },
    awaitingDirection: {
      on: {
        "stage.directed": [{ guard: "shared", target: "closing", actions: "keepShared" }, { target: "rollingOut" }],
      },
    },
    rollingOut: { meta: rollingOut, on: { "call.ended": { target: "closing", actions: "keepRollout" } } },
    closing: { meta: ending, on: { "stage.ended": "ended" } },
    ended: { type: "final" },
  },
});
