import { type Digest, digestOfBytes } from "../../events/digest.ts";
import type { MethodId } from "../../events/launch.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { RefineEvent, RefineEventOf, RefineInputs } from "../../events/refine/events.ts";
import { FIRST_REFINE, isFirstVersion, REFINE, type Role } from "../../events/refine/terms.ts";
import type { EngineTaskEvent } from "../../events/task-events.ts";
import { keyOfBrief } from "../call-key.ts";
import type { Charts, EventRoute } from "../charts.ts";
import { briefOf, withoutLimits } from "./brief.ts";
import { candidateId } from "./candidates.ts";
import type { RefineRequest } from "./requests.ts";
import { selectionMachine } from "./selection.ts";
import { stageId, stageMachine } from "./stage.ts";
import { taskMachine } from "./task.ts";
import type { TaskContext } from "./task-context.ts";
import { isAudited } from "./triage.ts";

const edit = (digest: Digest): Outcome => ({ kind: "edit", harness: digest, problems: [], notes: digest });

/** Each call gets a digest of its own, since equal outputs would need no selector. */
const EXPECTED: Record<Role, (digest: Digest) => Outcome> = {
  solver: (digest) => ({ kind: "rollout", trajectory: digest, output: digest, delivered: true }),
  proposer: edit,
  composer: edit,
  selector: () => ({ kind: "choice", id: candidateId(0), why: "" }),
  reflector: (entry) => ({ kind: "lesson", entry }),
};

const expected = ({ role, id }: RefineRequest): Outcome => EXPECTED[role](digestOfBytes(id));

/** Triage stops, and no edit changes anything. Only a thrifty pass is any shorter for that. */
function leanest(request: RefineRequest): Outcome {
  if (request.role === "selector") return { kind: "choice", id: candidateId(0), why: "", refine: false };
  return "sees" in request ? edit(request.harness) : expected(request);
}

const selectionId = ({ mode }: RefineEventOf<"selection.started" | "selection.made">) => `${mode}/select`;

type OwnType = Exclude<RefineEvent["type"], EngineTaskEvent["type"]>;

function routesOf(method: MethodId): { [Type in OwnType]: EventRoute<RefineEventOf<Type>, RefineInputs> } {
  return {
    "library.pinned": { kind: "supplied" },
    "triage.made": { kind: "noted" },
    "stage.started": {
      kind: "starts",
      machine: stageMachine,
      part: stageId,
      input: (started, { thrifty }) => (thrifty ? { ...started, mayShare: true } : started),
    },
    "stage.edited": { kind: "exchanged", part: stageId },
    "stage.directed": { kind: "exchanged", part: stageId },
    "stage.ended": { kind: "ends", part: stageId },
    "selection.started": {
      kind: "starts",
      machine: selectionMachine,
      part: selectionId,
      input: (started, inputs) => ({ started, inputs, mergesEquals: !isFirstVersion(method) }),
    },
    "selection.made": { kind: "ends", part: selectionId },
    "mode.ended": { kind: "noted" },
  };
}

function chartsOf(method: MethodId): Charts<TaskContext, RefineRequest, RefineInputs> {
  return {
    task: taskMachine,
    routes: routesOf(method),
    briefOf,
    keyOf: (context, request) => keyOfBrief(method, withoutLimits(briefOf(context, request)), context.inputs),
    expected,
    leanest,
    expectedSupplies: ({ modes }, generation) =>
      modes.map((mode): RefineEvent => ({ type: "library.pinned", generation, mode, library: null })),
    shapeOf: (inputs) => {
      const { k, modes, control, pool, library, ablate, thrifty } = inputs;
      return [k, modes, control, pool, library, ablate, thrifty && isAudited(inputs)];
    },
  };
}

export const refineCharts = chartsOf(REFINE);
export const firstRefineCharts = chartsOf(FIRST_REFINE);
