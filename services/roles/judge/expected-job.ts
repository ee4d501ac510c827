import type { AgentSettings } from "../../../events/agent.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { JudgeBrief } from "../../../events/roles/briefs.ts";
import { Rubric } from "../../../events/rubric.ts";
import { getText, getValue } from "../../base/blobs/blobs.ts";
import { getManifest } from "../../base/blobs/folder.ts";
import { type Aftermath, failureOfEnding, type Job, type JobBlobs } from "../job.ts";
import { REPLY_FILE } from "../solver/deliverables.ts";
import { cutTo } from "../tags.ts";
import { verdictByReward } from "./rewards.ts";

const SHOWN_CHARS = 2_000;

/** Upper case comes first, so that "ß" and "SS" agree. */
const plain = (text: string) => text.trim().toUpperCase().toLowerCase().normalize();
const shown = (text: string) => JSON.stringify(cutTo(text.trim(), SHOWN_CHARS));

/** Compares a reply with the expected one, or reads a verifier's reward. No model or process takes part. */
export function expectedJob(
  brief: JudgeBrief,
  settings: AgentSettings,
  { own: grading, main: outputs }: JobBlobs,
): Job {
  async function conclude(aftermath: Aftermath): Promise<Outcome> {
    const { ending, trajectory } = aftermath;
    const failure = failureOfEnding("judge", ending);
    if (failure) return failure;
    const { expected, verified } = await getValue(grading, Rubric, brief.rubric);
    if (verified) return verdictByReward(brief, verified.reward, aftermath);
    if (expected === undefined) throw new Error("the rubric has no expected reply");
    const file = (await getManifest(outputs, brief.output)).find(({ path }) => path === REPLY_FILE);
    const reply = file && (await getText(outputs, file.digest));
    const came = reply === undefined ? "The output holds no reply." : `Replied:  ${shown(reply)}`;
    await trajectory.record({ type: "output", text: `Expected: ${shown(expected)}\n${came}\n` });
    return { kind: "verdict", score: Number(reply !== undefined && plain(reply) === plain(expected)) };
  }

  const names = { role: "judge", task: brief.task, mode: "judge", label: "check" } as const;
  const prepare = async () => ({ prompt: "" });
  return { ...names, blobs: grading, settings, free: true, addsSteps: true, prepare, conclude };
}
