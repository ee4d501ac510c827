// One seed of the planted world: a whole learning, by the product's own `conduct`.
import type { DecidedBy } from "../../events/compare/terms.ts";
import type { Blobs } from "../../services/base/blobs/blobs.ts";
import { conduct } from "../../services/launch/learn/conduct.ts";
import type { LearnOptions } from "../../services/launch/learn/options.ts";
import { learnPassOf } from "../../services/projections/learn/record.ts";
import { agentsOf } from "./agents.ts";
import { courseOf, type Sizes } from "./course.ts";
import { crewOf } from "./crew.ts";
import { type Agents, QuickRun } from "./quick-run.ts";
import { type OnOffer, rulesIn, Truth } from "./rules.ts";

export interface Planting extends OnOffer, Sizes {
  options?: LearnOptions;
  /** Changes how the agents answer. */
  meddle?(agents: Agents, blobs: Blobs): Agents;
}

export interface Learned {
  verdict: string;
  rules: string[];
  /** The rules of all candidates. */
  distilled: string[];
  /** By step, with `grading` and `pairs` apart. */
  calls: Record<string, number>;
}

function stepOf({ role }: { role: string }, { partOf }: { partOf?: { step: string } }): string {
  const step = partOf?.step ?? "distil";
  if (role === "judge") return "grading";
  return role === "selector" && step !== "practise" ? "pairs" : step;
}

/** A later decider goes on in the same run, where it reuses the practice and the rollouts. Only its new calls count. */
export async function learnIn(
  planting: Planting,
  seed: number,
  deciders: DecidedBy[] = ["grades"],
): Promise<Learned[]> {
  const { train, test, options = {}, meddle = (agents) => agents } = planting;
  const { course, blobs } = await courseOf(options, { train, test });
  const agents = meddle(agentsOf(new Truth(seed, planting), blobs), blobs);
  let calls: Learned["calls"];
  const run = new QuickRun(blobs, (brief, key, scope) => {
    const step = stepOf(brief, scope.pins);
    calls[step] = (calls[step] ?? 0) + 1;
    return agents(brief, key, scope);
  });
  const { record } = run.main.state;
  const results: Learned[] = [];
  for (const by of deciders) {
    calls = {};
    const known = Object.entries(learnPassOf(record)?.inputs.outcomes ?? {});
    const outcomes = Object.fromEntries(known.filter(([, { kind }]) => kind === "practised"));
    const own = { ...course, pins: { ...course.pins, by, outcomes } };
    const { status, reason } = await conduct(crewOf(run, own), own);
    if (status !== "done") throw new Error(`seed ${seed} is ${status}: ${reason}`);
    const { learned, parts, stages } = learnPassOf(record);
    const { verdict = "unchanged" } = parts.find(({ part }) => part.step === "test")?.outcome ?? {};
    const distilled = (await Promise.all(stages.map(({ harness }) => rulesIn(blobs, harness)))).flat();
    results.push({ verdict, rules: await rulesIn(blobs, learned.harness), distilled, calls });
  }
  return results;
}
