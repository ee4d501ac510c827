import { assign, setup } from "xstate";
import type { CompareEvent } from "../../events/compare/events.ts";
import { type Timed, type Wanting, wanting } from "../wants.ts";
import {
  type CompareContext,
  type CompareRequest,
  comparedIds,
  comparisonOf,
  rolloutsOf,
  showings,
  whyUncomparable,
} from "./task-context.ts";

const { wantsEvent, wantsCalls } = wanting<CompareEvent, CompareRequest>();

const allEnded = ({ outcomes }: CompareContext, requests: CompareRequest[]) =>
  requests.every(({ id }) => id in outcomes);

/** One task of a comparison: each side does it several times, and a selector may then see each pair in both orders. */
export const compareMachine = setup({
  types: {} as {
    input: Extract<CompareEvent, { type: "pass.opened" }>;
    context: CompareContext;
    events: Timed<CompareEvent> & { isUnserved?: boolean };
    meta: Wanting<CompareContext>;
  },
  guards: {
    rolloutsEnded: ({ context }) => allEnded(context, rolloutsOf(context)),
    needsSelector: ({ context }) => whyUncomparable(context) === null && showings(context).length > 0,
    showingsEnded: ({ context }) => allEnded(context, showings(context)),
  },
  actions: {
    keepOutcome: assign(({ context, event }) =>
      event.type === "call.ended" ? { outcomes: { ...context.outcomes, [event.call]: event.outcome } } : {},
    ),
    noteUnserved: assign(({ context, event }) => {
      if (!event.isUnserved || event.type !== "call.ended" || event.outcome.kind !== "failed") return {};
      return comparedIds(context.inputs).includes(event.call) ? { unserved: event.outcome.message } : {};
    }),
  },
}).createMachine({
  id: "compare",
  context: ({ input: { generation, inputs } }) => ({ generation, inputs, outcomes: {}, unserved: null }),
  initial: "rollingOut",
  states: {
    rollingOut: {
      meta: wantsCalls(rolloutsOf),
      on: { "call.ended": { actions: ["keepOutcome", "noteUnserved"] } },
      always: { guard: "rolloutsEnded", target: "rolledOut" },
    },
    rolledOut: { always: [{ guard: "needsSelector", target: "showing" }, { target: "recording" }] },
    showing: {
      meta: wantsCalls(showings),
      on: { "call.ended": { actions: "keepOutcome" } },
      always: { guard: "showingsEnded", target: "recording" },
    },
    recording: {
      meta: wantsEvent((context: CompareContext) => comparisonOf(context).compared),
      on: { "sides.compared": "closing" },
    },
    closing: {
      meta: wantsEvent((context: CompareContext) => {
        const { errors } = comparisonOf(context);
        return {
          type: "task.ended",
          generation: context.generation,
          status: errors.length > 0 ? "partial" : "ok",
          errors,
        };
      }),
      on: { "task.ended": "ended" },
    },
    ended: { type: "final" },
  },
});
