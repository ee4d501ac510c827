import type { CompareInputs, Entrant, SidesCompared, Sign } from "../../events/compare/events.ts";
import { compareReason } from "../../events/compare/reasons.ts";
import { BLIND_MODE, type ComparePrompt } from "../../events/compare/terms.ts";
import type { Digest } from "../../events/digest.ts";
import { type Outcome, verificationOf } from "../../events/outcome.ts";
import type { Reason } from "../../events/reason.ts";
import type { SelectorBrief } from "../../events/roles/briefs.ts";
import type { CallRequest } from "../wants.ts";
import { ordersAgree, outputOf, type Pair, POSITIONS, pairOf, signOfPair, signUnseen } from "./pairs.ts";

/** A call as compare's machine asks for it. Its id names its side, and nothing that an agent or a key sees does. */
export type CompareRequest = CallRequest & { prompt: ComparePrompt } & (
    | ({ role: "solver" } & Pick<Entrant, "harness" | "draw">)
    | ({ role: "selector" } & Pick<SelectorBrief, "candidates" | "shownAs">)
  );

export interface CompareContext {
  generation: number;
  inputs: CompareInputs;
  /** By call. */
  outcomes: Record<string, Outcome>;
  /** The message of a rollout that failed through a provider's or a worker's fault. */
  unserved: string | null;
}

export function repeatLabels({ repeats }: CompareInputs): string[] {
  return Array.from({ length: repeats }, (_, index) => `repeat${index + 1}`);
}

export const rolloutId = (side: string, label: string): string => `${side}/${label}`;

/** They have no part in this comparison's result. */
export function upcomingOf({ upcoming = [] }: CompareInputs) {
  return upcoming.map((entrant, index) => ({ ...entrant, side: `upcoming${index + 1}` }));
}

/** The sides take turns, so that a provider's bad hour meets all alike. */
export function rolloutsOf({ inputs }: CompareContext): CompareRequest[] {
  return repeatLabels(inputs).flatMap((label) =>
    [...inputs.entrants, ...upcomingOf(inputs)].map(({ side, harness, draw }): CompareRequest => {
      return { id: rolloutId(side, label), role: "solver", prompt: "solve", mode: BLIND_MODE, label, harness, draw };
    }),
  );
}

export function idsOf(entrants: { side: string }[], inputs: CompareInputs): string[] {
  return repeatLabels(inputs).flatMap((label) => entrants.map(({ side }) => rolloutId(side, label)));
}

/** The rollouts that decide this comparison. */
export const comparedIds = (inputs: CompareInputs): string[] => idsOf(inputs.entrants, inputs);

/** What stands for a rollout in grading. */
export const gradedOutputOf = (rollout: Outcome | undefined): Digest | null =>
  verificationOf(rollout) ?? outputOf(rollout);

function pairsOf({ inputs, outcomes }: CompareContext): (Pair & { label: string })[] {
  if (inputs.by !== "selector") return [];
  return repeatLabels(inputs).map((label) => {
    return {
      label,
      ...pairOf(outcomes[rolloutId("candidate", label)], outcomes[rolloutId("baseline", label)], inputs.rules),
    };
  });
}

function showingsOf({ label, contents, shownAs }: Pair & { label: string }): CompareRequest[] {
  return [contents, contents.toReversed()].map((order, index) => {
    const candidates = POSITIONS.map((id, place) => ({ id, content: order[place] as Digest }));
    return {
      id: `${label}/order${index + 1}`,
      role: "selector",
      prompt: "compare",
      mode: BLIND_MODE,
      label,
      candidates,
      shownAs,
    };
  });
}

/** Each pair that takes a selector, once in each order. */
export function showings(context: CompareContext): CompareRequest[] {
  return pairsOf(context).flatMap((pair) => (signUnseen(pair) === undefined ? showingsOf(pair) : []));
}

/** A failure of one side alone is that harness's own, and counts against it. */
export function whyUncomparable(context: CompareContext): Reason | null {
  if (context.unserved !== null) return compareReason("not-served", { message: context.unserved });
  const rollouts = comparedIds(context.inputs).map((id) => context.outcomes[id]);
  const [first] = rollouts;
  const allFailed = first?.kind === "failed" && rollouts.every((rollout) => rollout?.kind === "failed");
  return allFailed ? compareReason("all-failed", { message: first.message }) : null;
}

/** Its sign is undefined until both orders have a choice, where it takes a selector. */
function settledPair(pair: Pair & { label: string }, { outcomes }: CompareContext) {
  const unseen = signUnseen(pair);
  const calls = unseen === undefined ? showingsOf(pair).map(({ id }) => id) : [];
  const [first, second] = calls.map((id) => outcomes[id]);
  if (unseen !== undefined) return { calls, sign: unseen };
  if (first?.kind === "choice" && second?.kind === "choice")
    return { calls, sign: signOfPair(first.id, second.id), agree: ordersAgree(first.id, second.id) };
  const reply = first?.kind === "choice" ? second : first;
  return {
    calls,
    problem: reply?.kind === "failed" ? reply.message : reply?.kind === "invalid-choice" ? reply.problem : "",
  };
}

/** One for each repeat, where the selector decides. */
export function pairsSettled(context: CompareContext) {
  return pairsOf(context).map((pair) => settledPair(pair, context));
}

function settledPairs(context: CompareContext) {
  const pairs = pairsSettled(context);
  return {
    signs: pairs.flatMap(({ sign }): Sign[] => (sign === undefined ? [] : [sign])),
    shown: pairs.filter(({ agree }) => agree !== undefined).length,
    disagreed: pairs.filter(({ agree }) => agree === false).length,
    problems: pairs.flatMap(({ problem }) => problem ?? []),
  };
}

/** A pair with no choice is no tie. It is missing, and its task is left out only if no other pair was decided. */
export function comparisonOf(context: CompareContext): { compared: SidesCompared; errors: Reason[] } {
  const { generation, inputs, outcomes } = context;
  const outputs = inputs.entrants.map(({ side }) =>
    repeatLabels(inputs).map((label) => gradedOutputOf(outcomes[rolloutId(side, label)])),
  );
  const common = { type: "sides.compared", generation, outputs } as const;
  const reason = whyUncomparable(context);
  if (reason) {
    // With no other side, nothing says that the failures are not the harness's own, so they score 0.
    const counts = inputs.entrants.length === 1 && context.unserved === null;
    return {
      compared: { ...common, signs: [], shown: 0, disagreed: 0, reason: counts ? null : reason },
      errors: [reason],
    };
  }
  const { problems, ...settled } = settledPairs(context);
  const [message] = problems;
  const undecided =
    message === undefined ? null : compareReason("pairs-undecided", { count: problems.length, message });
  return {
    compared: { ...common, ...settled, reason: settled.signs.length === 0 ? undecided : null },
    errors: undecided ? [undecided] : [],
  };
}
