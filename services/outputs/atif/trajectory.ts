// One attempt as an ATIF trajectory. What the log does not hold is left out, and never estimated.
import type { AgentSettings, Spend } from "../../../events/agent.ts";
import type { Digest } from "../../../events/digest.ts";
import { type BlobReader, getText } from "../../base/blobs/blobs.ts";
import { figure } from "../../base/wording.ts";
import { linesOf, parseStep } from "../../roles/evidence/trajectory-text.ts";
import type { Attempt } from "./attempts.ts";
import { ATIF_VERSION, type AtifTrajectory, UNKNOWN_VERSION } from "./format.ts";
import { AtifSteps } from "./steps.ts";

/** A file is one JSON value, which its writer and its reader both hold in memory. */
const MAX_ATIF_CHARS = 64_000_000;

/** From the folder of the export. It is unique in a run. */
export function atifPath({ task, generation, call, attempt }: Attempt): string {
  return `${task}/pass-${generation}/${call}/attempt-${attempt}.json`;
}

async function addStored(steps: AtifSteps, blobs: BlobReader, trajectory: Digest): Promise<void> {
  let chars = 0;
  for await (const lines of linesOf(blobs.read(trajectory))) {
    for (const line of lines.filter((line) => line.trim())) {
      chars += line.length;
      if (chars > MAX_ATIF_CHARS) {
        return steps.add({ type: "note", text: `Steps past ${figure(MAX_ATIF_CHARS)} characters are left out here.` });
      }
      steps.add(parseStep(line) ?? { type: "note", text: `A step that could not be read: ${line}` });
    }
  }
}

function metricsOf({ usd, unknown, inputTokens, outputTokens }: Spend) {
  return {
    // An agent that reports no tokens is logged with none.
    ...(inputTokens + outputTokens > 0 && { total_prompt_tokens: inputTokens, total_completion_tokens: outputTokens }),
    ...(unknown ? { extra: { incomplete: true, known_cost_usd: usd } } : { total_cost_usd: usd }),
  };
}

export async function atifTrajectory(
  blobs: BlobReader,
  run: string,
  attempt: Attempt,
  agent: AgentSettings,
): Promise<AtifTrajectory> {
  const { task, generation, call, role, mode, label, outcome, transcript, spend } = attempt;
  const id = `${run}/${atifPath(attempt).replace(/\.json$/, "")}`;
  const steps = new AtifSteps(id, transcript.prompt ? await getText(blobs, transcript.prompt) : undefined);
  if (transcript.trajectory) await addStored(steps, blobs, transcript.trajectory);
  const finished = steps.finish();
  return {
    schema_version: ATIF_VERSION,
    session_id: id,
    trajectory_id: id,
    agent: { name: agent.kind, version: UNKNOWN_VERSION, model_name: agent.model },
    ...finished,
    final_metrics: { ...metricsOf(spend), total_steps: finished.steps.length },
    extra: {
      harness2: {
        ...{ run, task, pass: generation, call, attempt: attempt.attempt, role, mode, label },
        claimed_at: new Date(attempt.claimedAt).toISOString(),
        reported_at: new Date(attempt.reportedAt).toISOString(),
        outcome: outcome ?? { kind: "replaced" },
      },
    },
  };
}
