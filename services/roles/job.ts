import type { AgentSettings } from "../../events/agent.ts";
import type { Outcome } from "../../events/outcome.ts";
import type { WorkRole } from "../../events/role.ts";
import type { AnyBrief } from "../../events/work.ts";
import type { AgentCall, AgentResult, Ending } from "../agents/agent.ts";
import type { AttemptFolders } from "../agents/attempt-folders.ts";
import type { CallSite, Sandbox } from "../agents/sandbox/sandbox.ts";
import type { Blobs } from "../base/blobs/blobs.ts";
import type { Checkouts } from "../checkouts/checkouts.ts";
import type { TrajectoryFile } from "./trajectory-file.ts";

export type Preparation = Pick<AgentCall, "prompt" | "images" | "sharedChars" | "recordsStderr" | "project"> & {
  settings?: AgentSettings;
};

export type AttemptSite = CallSite & { folders: AttemptFolders };

export interface Aftermath extends AgentResult {
  blobs: Blobs;
  workspace: string;
  trajectory: TrajectoryFile;
  checkouts?: Checkouts | undefined;
}

/** What a call is given, and what is made of its answer. How an agent is run is the same for all. */
export interface Job extends Pick<AgentCall, "role" | "task" | "mode" | "label"> {
  /** Where the agent's files come from, and where all that it leaves goes. */
  blobs: Blobs;
  settings: AgentSettings;
  /** It calls no model, so its cost is known without being reported. */
  free?: boolean;
  /** `conclude` may add to the trajectory, which is then stored only afterwards. */
  addsSteps?: boolean;
  /** `checkouts` is given in a launch whose tasks work in a repository. */
  prepare(workspace: string, checkouts?: Checkouts): Promise<Preparation>;
  /** In place of the sandbox that the settings name. It is open until `conclude` has ended. */
  openSandbox?(site: AttemptSite, programs: string[]): Promise<Sandbox>;
  conclude(aftermath: Aftermath): Promise<Outcome>;
}

export interface JobBlobs {
  /** Those of the call's own log. */
  own: Blobs;
  /** Those of the run's main log. */
  main: Blobs;
  /** Only a worker with a judge's credentials can use these. */
  grading?: Blobs;
}

/** Parses a role's brief, and makes its job. */
export type JobMaker = (brief: AnyBrief, settings: AgentSettings, blobs: JobBlobs) => Job;

/** For a role that has nothing to show unless it replied. */
export function failureOfEnding(role: WorkRole, ending: Ending): Outcome | undefined {
  if (ending.kind !== "stopped") return ending.kind === "failed" ? ending : undefined;
  const message = `the ${role} reached its ${ending.limit} before it replied`;
  return { kind: "failed", failure: "limit", message, stoppedAt: ending.limit };
}

export function required(checkouts: Checkouts | undefined): Checkouts {
  if (!checkouts) throw new Error("the task works in a repository, and its launch pinned none");
  return checkouts;
}
