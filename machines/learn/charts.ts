import { type Digest, digestOfBytes } from "../../events/digest.ts";
import type { LearnInputs } from "../../events/learn/events.ts";
import { LEARN } from "../../events/learn/terms.ts";
import type { DistilBrief } from "../../events/roles/distil-brief.ts";
import { keyOfBrief } from "../call-key.ts";
import type { Charts } from "../charts.ts";
import { withoutLimits } from "../refine/brief.ts";
import { stageId, stageMachine } from "../refine/stage.ts";
import type { CallRequest } from "../wants.ts";
import { draftsOf, type LearnContext, mergings, readings } from "./context.ts";
import { learnMachine } from "./learning.ts";

/** As a stage's machine asks for it. */
type DistilRequest = CallRequest & { harness: Digest; problems: string[] };

function briefOf(context: LearnContext, { label, harness, problems }: DistilRequest): DistilBrief {
  const { inputs, round, current, practice, lost } = context;
  const { task, rules, solver, editRules, prompts, maxGrowth, inRepository } = inputs;
  const { batches = [], merges = [] } =
    [...readings(context), ...mergings(context)].find((each) => each.label === label) ?? {};
  return {
    ...{
      role: "composer",
      mode: "parallel",
      label,
      task,
      rules,
      solver,
      prompt: { name: "distil", template: prompts.distil as Digest },
    },
    ...{ k: 1, round, harness, problems, bases: [], pool: [], library: null },
    editRules: { protect: editRules?.protect ?? [], general: true },
    batches,
    isWhole: batches.length === practice.batches.length,
    practised: practice.tasks,
    drafts: draftsOf(context, merges).map(({ label, start, harness, notes }) => ({ label, start, harness, notes })),
    lost: lost.map(({ round, label, start, harness }) => ({ label: `round${round}-${label}`, start, harness })),
    ...{ start: current, own: inputs.harness, maxGrowth, inRepository },
  };
}

export const learnCharts: Charts<LearnContext, DistilRequest, LearnInputs> = {
  task: learnMachine,
  routes: {
    "part.wanted": { kind: "noted" },
    "part.ended": { kind: "noted" },
    "stage.started": {
      kind: "starts",
      machine: stageMachine,
      part: stageId,
      input: (started) => ({ ...started, isProbed: false }),
    },
    "stage.ended": { kind: "ends", part: stageId },
    "learning.ended": { kind: "noted" },
  },
  briefOf,
  keyOf: (context, request) => keyOfBrief(LEARN, withoutLimits(briefOf(context, request)), context.inputs),
  expected: ({ id }) => ({ kind: "edit", harness: digestOfBytes(id), problems: [], notes: digestOfBytes(id) }),
  shapeOf: ({ harness, rounds, lastAffordableRound, candidates, outcomes }) => [
    harness,
    rounds,
    lastAffordableRound,
    candidates,
    outcomes,
  ],
};
