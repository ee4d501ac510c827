import type { AgentSettings } from "../../events/agent.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { AgentCall, AgentResult } from "../agents/agent.ts";
import type { Blobs } from "../base/blobs/blobs.ts";
import type { TrajectoryFile } from "./trajectory-file.ts";

export type Preparation = Pick<AgentCall, "prompt" | "images"> & { settings?: AgentSettings };

export interface Aftermath extends AgentResult {
  blobs: Blobs;
  workspace: string;
  trajectory: TrajectoryFile;
}

/** What a call is given, and what is made of its answer. How an agent is run is the same for all. */
export interface Job extends Pick<AgentCall, "role" | "task" | "mode" | "label"> {
  /** Where the agent's files come from, and where all that it leaves goes. */
  blobs: Blobs;
  settings: AgentSettings;
  /** It calls no model, so its cost is known without being reported. */
  free?: boolean;
  prepare(workspace: string): Promise<Preparation>;
  conclude(aftermath: Aftermath): Promise<Outcome>;
}
