import type { AgentSettings, Limit, Outage, Spend } from "../../events/agent.ts";
import type { WorkRole } from "../../events/role.ts";
import type { SliceNeed } from "../../events/slice.ts";
import type { Step } from "../../events/trajectory.ts";
import type { Environment } from "../base/environment.ts";
import type { CallFolders } from "./call-folders.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";

export type { CallFolders };

export interface AgentCall {
  role: WorkRole;
  task: string;
  mode: string;
  label: string;
  /** It tells the model its time limit. Keeping to that limit is the agent's job. */
  prompt: string;
  /** Paths of images to attach to the first message. Only the built-in agent takes them. */
  images?: string[];
  /** Other calls begin with the same `sharedChars` characters of the prompt and the same images, so they may be cached. */
  sharedChars?: number;
  /** The end of a program's stderr goes into the trajectory, and stays out of a failure's message. */
  recordsStderr?: boolean;
  /**
   * Set for a solver whose workspace is laid out as a project, with the harness at its top as `placedFiles` gives it.
   * `harness` is the folder of the portable copy, which in a checkout lies outside the workspace. `hasInput` says that
   * a checkout's `input/` holds the task's files.
   */
  project?: { harness: string; isCheckout: boolean; hasInput?: boolean };
  settings: AgentSettings;
  folders: CallFolders;
  /** @internal Open for as long as the attempt. Without it, each process gets one of its own. */
  sandbox?: Sandbox;
  /** The worker's own environment, keys included. Only what the settings name may be passed on. */
  environment: Environment;
  /** Stops the call, which then ends as `interrupted`. */
  signal: AbortSignal;
  /** Adds a step to the trajectory. Await it, so that an agent that prints too fast is slowed down. */
  record(step: Step): Promise<void>;
  /** Shows whole lines to those who watch, before they are recorded in groups as `output`. */
  preview?(lines: string): void;
  /**
   * Set when the call has no `maxUsd` and the run has a budget. The call may then spend only what this has granted. It
   * resolves to the new total, which takes the place of the last, or to undefined when the budget has no more.
   */
  askForSlice?(need: SliceNeed): Promise<number | undefined>;
}

export type Ending =
  | { kind: "finished" }
  | { kind: "stopped"; limit: Limit }
  | {
      kind: "failed";
      failure: "error" | "rate-limit" | "credentials" | "interrupted" | "budget";
      message: string;
      retryAfterSeconds?: number;
      /** Makes the call wait and then pauses the run, so that no task fails. A rate limit is always one. */
      outage?: Outage;
    };

export interface AgentResult {
  ending: Ending;
  reply: string;
  spend: Spend;
}

export interface Agent {
  /** What this machine lacks to run the agent, one line each with the fix. Calls no model. `signal` stops the making of an image. */
  missing(settings: AgentSettings, environment: Environment, signal?: AbortSignal): Promise<string[]>;
  /** The version of a program that the user installed, beside the one tested. A `UserError` if it does not start. */
  version?(settings: AgentSettings, environment: Environment): Promise<string>;
  /**
   * The programs from PATH that it starts in this role, which a container is lent. With an answer, one sandbox is open
   * for its whole call. An agent that starts no process gives none.
   */
  programs?(settings: AgentSettings, role: WorkRole): string[] | undefined;
  /** Returns once every process it started has ended. A failure is a result, with its spend. */
  run(call: AgentCall): Promise<AgentResult>;
}
