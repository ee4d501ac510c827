import type { CompareInputs } from "../../events/compare/events.ts";
import { COMPARE } from "../../events/compare/terms.ts";
import { digestOfBytes } from "../../events/digest.ts";
import { type SelectorBrief, type SolverBrief, TIE } from "../../events/roles/briefs.ts";
import { keyOfBrief } from "../call-key.ts";
import type { CallKey, Charts } from "../charts.ts";
import { compareMachine } from "./task.ts";
import type { CompareContext, CompareRequest } from "./task-context.ts";

function briefOf(
  { inputs: { task, rules, prompts } }: CompareContext,
  request: CompareRequest,
): SolverBrief | SelectorBrief {
  const { mode, label, prompt } = request;
  const common = { task, rules, mode, label, prompt: { name: prompt, template: prompts[prompt] } };
  if (request.role === "solver") return { ...common, role: "solver", harness: request.harness };
  return { ...common, role: "selector", candidates: request.candidates, shownAs: request.shownAs, allowsTie: true };
}

/** A rollout's key holds its harness, repeat and draw, and not its side: last week's candidate is this week's baseline. */
function keyOf(context: CompareContext, request: CompareRequest): CallKey {
  const keyed = { ...briefOf(context, request), draw: request.role === "solver" ? request.draw : undefined };
  return keyOfBrief(COMPARE, keyed, context.inputs);
}

export const compareCharts: Charts<CompareContext, CompareRequest, CompareInputs> = {
  task: compareMachine,
  routes: { "sides.compared": { kind: "noted" } },
  briefOf,
  keyOf,
  expected({ role, id }) {
    // Each rollout gets a digest of its own, since equal outputs would need no selector.
    const digest = digestOfBytes(id);
    return role === "solver"
      ? { kind: "rollout", trajectory: digest, output: digest, delivered: true }
      : { kind: "choice", id: TIE, why: "" };
  },
  shapeOf: ({ entrants, upcoming = [], repeats, by }) => [entrants.length, upcoming.length, repeats, by],
};
