import type { CompareInputs, ComparePins } from "../../../events/compare/events.ts";
import { compareReason, sayOfCompare } from "../../../events/compare/reasons.ts";
import { Side } from "../../../events/compare/terms.ts";
import { compareVocabulary } from "../../../events/compare/vocabulary.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Reason } from "../../../events/reason.ts";
import { isLaunch } from "../../../events/run-events.ts";
import { compareCharts } from "../../../machines/compare/charts.ts";
import { gradedOutputOf, idsOf, upcomingOf } from "../../../machines/compare/task-context.ts";
import { type Delivery, NOT_RUN } from "../arms.ts";
import { type Citations, cite, ENGINE_CITATIONS, FOLDER } from "../citations.ts";
import type { Method, Projection } from "../method.ts";
import type { Note } from "../notes.ts";
import { type ComparePass, compareFold, rolloutsOfSide } from "./record.ts";

function changes(before: CompareInputs, now: CompareInputs): Reason[] {
  const ofSides = Side.options.flatMap((side) => {
    const [was, is] = [before, now].map(({ entrants }) => entrants.find((entrant) => entrant.side === side));
    if (was?.harness !== is?.harness) return [compareReason("entrant-changed", { side })];
    return was?.draw === is?.draw ? [] : [compareReason("asked-afresh")];
  });
  return [
    ...ofSides,
    ...(before.repeats === now.repeats ? [] : [compareReason("repeats-changed")]),
    ...(before.by === now.by ? [] : [compareReason("decider-changed", { by: now.by })]),
    ...(digestOf(before.rules) === digestOf(now.rules) ? [] : [compareReason("rules-changed")]),
  ];
}

function deliveries(pass: ComparePass): Map<Side, Delivery> {
  const { inputs, compared } = pass;
  return new Map(
    inputs.entrants.map(({ side }, index): [Side, Delivery] => {
      const unfinished = { ...NOT_RUN, calls: rolloutsOfSide(pass, side), rollouts: [] };
      if (!compared) return [side, unfinished];
      if (compared.reason) return [side, { ...unfinished, problem: sayOfCompare(compared.reason) }];
      const outputs = compared.outputs[index] ?? [];
      return [side, { ...unfinished, outputs, rollouts: outputs.map((_, repeat) => repeat + 1), problem: null }];
    }),
  );
}

function upcomingOutputs({ inputs, calls }: ComparePass): (Digest | null)[] {
  return idsOf(upcomingOf(inputs), inputs).map((id) => gradedOutputOf(calls.get(id)?.outcome));
}

/** A rollout's id is also its folder in the task's results. */
function deliverables({ calls }: ComparePass): Map<string, Digest> {
  return new Map(
    [...calls].flatMap(([id, { outcome }]) => (outcome?.kind === "rollout" ? [[id, outcome.output]] : [])),
  );
}

export function notesOfComparison(pass: ComparePass | undefined): Note[] {
  const upcoming = pass ? idsOf(upcomingOf(pass.inputs), pass.inputs) : [];
  return [...(pass?.calls ?? [])].flatMap(([id, { outcome, role }]): Note[] => {
    if (upcoming.includes(id)) return [];
    if (outcome?.kind === "failed" && role === "solver" && pass?.compared?.reason === null)
      return [{ kind: "rollouts-lost", text: `${id} failed, and counts as delivering nothing: ${outcome.message}` }];
    const limit = outcome?.kind === "rollout" && outcome.stoppedAt;
    return limit ? [{ kind: "cut-short", text: `${id} was cut short at the solver's ${limit}` }] : [];
  });
}

function detailsOf(pass: ComparePass | undefined) {
  return {
    notes: notesOfComparison(pass),
    ...(pass?.inputs.by === "selector" && { pairs: pass.compared?.signs ?? [] }),
  };
}

const citations: Citations = {
  ...ENGINE_CITATIONS,
  ofEvent(event) {
    const { entrants = [] } = isLaunch(event) ? (event.pins as ComparePins) : {};
    return [
      ...ENGINE_CITATIONS.ofEvent(event),
      ...entrants.flatMap(({ side, harness }) => cite(FOLDER, harness, `the ${side}`)),
    ];
  },
};

const projection: Projection<ComparePass, ComparePins> = {
  ...compareFold,
  inputsOf: ({ entrants, upcoming, repeats, by, rules }) => ({
    entrants,
    ...(upcoming && { upcoming }),
    repeats,
    by,
    rules,
  }),
  changes,
  citations,
  deliverables,
  arms: {
    planned: ({ entrants }) => entrants.map(({ side }) => side),
    samples: ({ repeats }) => repeats,
    deliveries,
    gradedAhead: upcomingOutputs,
  },
  details: detailsOf,
  phaseOf: ({ role }) => (role === "solver" ? "rolling out" : "comparing"),
  resultOf: ({ compared, inputs }) =>
    inputs.entrants
      .map(
        ({ side }, index) =>
          `${side} delivered ${compared?.outputs[index]?.filter(Boolean).length} of ${inputs.repeats}`,
      )
      .join(", "),
};

/** Two harnesses do the same tasks, to find which is better. */
export const compareMethod: Method = { vocabulary: compareVocabulary, charts: compareCharts, projection, log: "main" };
