// How learnings in the planted world end, over many seeds.
import type { DecidedBy } from "../../events/compare/terms.ts";
import { isOfKind, type Kind } from "./rules.ts";
import { type Learned, learnIn, type Planting } from "./trial.ts";

const holds = (kind: Kind, rules: string[]) => rules.some(isOfKind(kind));

function tally(learnings: Learned[]) {
  const better = learnings.filter(({ verdict }) => verdict === "better");
  return {
    better: better.length,
    unchanged: learnings.filter(({ verdict }) => verdict === "unchanged").length,
    harmDistilled: learnings.filter(({ distilled }) => holds("harmful", distilled)).length,
    harmKept: better.filter(({ rules }) => holds("harmful", rules)).length,
    specificKept: better.filter(({ rules }) => holds("specific", rules)).length,
  };
}

/** One tally for each decider, of the seeds from 1. What is kept is counted among those that end `better`. */
export async function talliesOf(planting: Planting, seeds: number, deciders: DecidedBy[] = ["grades"]) {
  const trials: Learned[][] = [];
  for (let seed = 1; seed <= seeds; seed++) trials.push(await learnIn(planting, seed, deciders));
  return deciders.map((by, index) => ({ by, ...tally(trials.map((trial) => trial[index])) }));
}
