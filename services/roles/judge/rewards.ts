import { Verification } from "../../../events/container.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { JudgeBrief } from "../../../events/roles/briefs.ts";
import { getValue } from "../../base/blobs/blobs.ts";
import { oneLine } from "../../base/wording.ts";
import type { Aftermath } from "../job.ts";
import { outcomeOf } from "./reply.ts";

const USUAL_NAME = "reward";

/** The named reward; else the one called `reward`; else the mean of all. */
function scoreOf(rewards: Verification["rewards"], named: string | undefined): { score: number } | { problem: string } {
  const names = named ? [named] : Object.hasOwn(rewards, USUAL_NAME) ? [USUAL_NAME] : Object.keys(rewards);
  let sum = 0;
  for (const name of names) {
    const value = Object.hasOwn(rewards, name) ? rewards[name] : undefined;
    if (value === undefined) return { problem: `the verifier gave no reward "${oneLine(name)}"; mend verifier.reward` };
    if (value < 0 || value > 1)
      return { problem: `the verifier's "${oneLine(name)}" is not from 0 to 1; name the score in verifier.reward` };
    sum += value;
  }
  return { score: sum / names.length };
}

/** Reads the score from what a verifier found during the rollout. `brief.output` names that. */
export async function verdictByReward(
  brief: JudgeBrief,
  named: string | undefined,
  { blobs, trajectory }: Aftermath,
): Promise<Outcome> {
  const { rewards, problem, printed } = await getValue(blobs, Verification, brief.output);
  const lines = Object.entries(rewards).map(([name, value]) => `${oneLine(name)}: ${value}`);
  await trajectory.record({ type: "output", text: `${[printed.trimEnd(), ...lines].join("\n").trimStart()}\n` });
  const outcome = outcomeOf(problem ? { problem } : scoreOf(rewards, named));
  return outcome.kind === "verdict" ? { ...outcome, rewards } : outcome;
}
