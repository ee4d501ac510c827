// The part of Harbor's Agent Trajectory Interchange Format that harness2 writes.

export const ATIF_VERSION = "ATIF-v1.8";
/** The format requires an agent's version, which the log does not hold. */
export const UNKNOWN_VERSION = "unknown";

type Extra = Record<string, unknown>;

export interface AtifResult {
  source_call_id: string;
  content: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: Extra;
}

export interface AtifStep {
  /** From 1. */
  step_id: number;
  source: "system" | "user" | "agent";
  message: string;
  reasoning_content?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Extra }[];
  observation?: { results: AtifResult[] };
  extra?: Extra;
}

export interface AtifTrajectory {
  schema_version: typeof ATIF_VERSION;
  session_id?: string;
  trajectory_id: string;
  agent: { name: string; version: string; model_name?: string };
  steps: AtifStep[];
  subagent_trajectories?: AtifTrajectory[];
  final_metrics?: {
    total_prompt_tokens?: number;
    total_completion_tokens?: number;
    total_cost_usd?: number;
    total_steps: number;
    extra?: Extra;
  };
  extra?: Extra;
}

/** Half a surrogate pair, as a cut may leave, is no text to Harbor's models. */
export function atifText(trajectory: AtifTrajectory): string {
  const json = JSON.stringify(trajectory, null, 2);
  return `${json.replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) => (found === "\\\\" ? found : "\ufffd"))}\n`;
}
