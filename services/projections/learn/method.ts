import { digestOf } from "../../../events/digest.ts";
import { type LearnInputs, type LearnPins, LearnSettings } from "../../../events/learn/events.ts";
import { Batch } from "../../../events/learn/practice.ts";
import { learnReason } from "../../../events/learn/reasons.ts";
import { learnVocabulary } from "../../../events/learn/vocabulary.ts";
import { isLaunch } from "../../../events/run-events.ts";

import { learnCharts } from "../../../machines/learn/charts.ts";
import { BYTES, blobKind, type Citation, type Citations, cite, ENGINE_CITATIONS, FOLDER, TASKS } from "../citations.ts";
import { citationsOf, type Method, type Projection } from "../method.ts";
import { ENTRY, refineMethod } from "../refine/method.ts";
import { type LearnPass, learnFold } from "./record.ts";

export const BATCH = blobKind("batch", Batch, (batch) =>
  batch.flatMap(({ task: { id, request, input }, start, adopted, output, entry }) => [
    ...cite(BYTES, request, `the request of ${id}`),
    ...[input, start, adopted, output].flatMap((folder) => cite(FOLDER, folder, `the practice of ${id}`)),
    ...cite(ENTRY, entry, `the lesson of ${id}`),
  ]),
);

function citedByPins({ split, outcomes }: LearnPins): Citation[] {
  const batches = Object.values(outcomes).flatMap((outcome) => (outcome.kind === "practised" ? outcome.batches : []));
  return [
    ...cite(TASKS, split.train, "the training tasks"),
    ...cite(TASKS, split.test, "the test tasks"),
    ...batches.flatMap((batch) => cite(BATCH, batch, "a batch of practice")),
  ];
}

/** Its launches pin all that refine's do. */
const citations: Citations = {
  ...ENGINE_CITATIONS,
  ofEvent: (event) => [
    ...citationsOf(refineMethod).ofEvent(event),
    ...(isLaunch(event) ? citedByPins(event.pins as LearnPins) : []),
  ],
};

const ownInputs = (inputs: LearnInputs | LearnPins) => LearnSettings.parse(inputs);

const essence = (inputs: LearnInputs) => digestOf({ ...ownInputs(inputs), solver: inputs.solver.components });

const projection: Projection<LearnPass, LearnPins> = {
  ...learnFold,
  inputsOf: ownInputs,
  changes: (before, now) => (essence(before) === essence(now) ? [] : [learnReason("moved-on")]),
  citations,
  phaseOf: () => "distilling",
  resultOf: ({ wanted }) => (wanted ? `the next step is ${wanted.step}` : "learning has ended"),
};

/** One harness from many tasks, tested on others. It has `refine` and `compare` do all but the distilling. */
export const learnMethod: Method = { vocabulary: learnVocabulary, charts: learnCharts, projection, log: "main" };
