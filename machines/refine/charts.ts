import { digestOfBytes } from "../../events/digest.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { RefineEvent, RefineEventOf, RefineInputs } from "../../events/refine/events.ts";
import { REFINE, type Role } from "../../events/refine/terms.ts";
import type { EngineTaskEvent } from "../../events/task-events.ts";
import { keyOfBrief } from "../call-key.ts";
import type { Charts, EventRoute } from "../charts.ts";
import { briefOf } from "./brief.ts";
import { candidateId } from "./candidates.ts";
import type { RefineRequest } from "./requests.ts";
import { selectionMachine } from "./selection.ts";
import { stageMachine } from "./stage.ts";
import { taskMachine } from "./task.ts";
import type { TaskContext } from "./task-context.ts";

const STAND_IN = digestOfBytes("");

const EXPECTED: Record<Role, Outcome> = {
  solver: { kind: "rollout", trajectory: STAND_IN, output: STAND_IN, delivered: true },
  proposer: { kind: "edit", harness: STAND_IN, problems: [], notes: STAND_IN },
  composer: { kind: "edit", harness: STAND_IN, problems: [], notes: STAND_IN },
  selector: { kind: "choice", id: candidateId(0), why: "" },
  reflector: { kind: "lesson", entry: STAND_IN },
};

const stageId = ({ mode, label }: RefineEventOf<"stage.started" | "stage.ended">) => `${mode}/${label}`;
const selectionId = ({ mode }: RefineEventOf<"selection.started" | "selection.made">) => `${mode}/select`;

type OwnType = Exclude<RefineEvent["type"], EngineTaskEvent["type"]>;

const routes: { [Type in OwnType]: EventRoute<RefineEventOf<Type>, RefineInputs> } = {
  "library.pinned": { kind: "supplied" },
  "stage.started": { kind: "starts", machine: stageMachine, part: stageId, input: (started) => started },
  "stage.ended": { kind: "ends", part: stageId },
  "selection.started": {
    kind: "starts",
    machine: selectionMachine,
    part: selectionId,
    input: (started, inputs) => ({ started, inputs }),
  },
  "selection.made": { kind: "ends", part: selectionId },
  "mode.ended": { kind: "noted" },
};

export const refineCharts: Charts<TaskContext, RefineRequest, RefineInputs> = {
  task: taskMachine,
  routes,
  briefOf,
  keyOf: (context, request) => keyOfBrief(REFINE, briefOf(context, request), context.inputs),
  expected: ({ role }) => EXPECTED[role],
  expectedSupplies: ({ modes }, generation) =>
    modes.map((mode): RefineEvent => ({ type: "library.pinned", generation, mode, library: null })),
  shapeOf: ({ k, modes, control, pool, library }) => [k, modes, control, pool, library],
};
