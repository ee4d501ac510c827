import { z } from "zod";
import type { Spend } from "../../../events/agent.ts";
import type { Step } from "../../../events/trajectory.ts";
import type { Environment } from "../../base/environment.ts";
import type { Tokens } from "../../base/rates.ts";
import type { Components } from "../../harness/components.ts";
import type { AgentCall } from "../agent.ts";
import type { ModelName } from "../providers.ts";

/** What a role may do: a solver anything, a proposer or composer edit the harness, the others only read. */
export type Access = "solve" | "edit" | "read";

export interface CliSetup {
  call: AgentCall;
  model: ModelName;
  /** Includes the API's version. Undefined leaves the CLI its own default. */
  baseUrl: string | undefined;
  /** The gateway's throwaway key. Undefined when the CLI signs in by itself. */
  key: string | undefined;
}

/** What a CLI is told where the workspace is no project, and it must load nothing from there. */
export interface Guidance extends Pick<Components, "skills" | "subagents"> {
  access: Access;
  /** To add to the CLI's own system prompt. */
  instructions: string;
  /** The program that runs the harness's hooks, when there are any. */
  hookRunner: string[] | undefined;
}

export interface CliInvocation {
  args: string[];
  variables: Environment;
  /** By their path in the call's home, so that the workspace holds nothing of the CLI's. */
  files: Record<string, string>;
}

export interface CliFault {
  message: string;
  status?: number | undefined;
}

/** What a CLI's JSON events have said so far about its call. */
export interface CliReport {
  reply: string;
  /** The CLI has reported a successful end, and has begun nothing since. */
  closed: boolean;
  fault?: CliFault | undefined;
  /** What the CLI is trying to get past. Its next step clears it. */
  retrying?: CliFault | undefined;
  tokens?: Tokens;
  /** The events leave out some tokens: a subagent's, or those of a request that was lost. */
  uncounted?: boolean;
  usd?: Spend["usd"] | undefined;
}

export interface EventReader {
  /** Updates the report and returns the steps that the event completes. Events that it does not know are passed over. */
  read(event: unknown, report: CliReport): Step[] | Promise<Step[]>;
  /** The tools that have been called and have not answered, where the CLI tells of them. */
  underWay?(): Step[];
  /** The steps that are still owed once the CLI has ended. */
  rest?(report: CliReport): Promise<Step[]>;
}

/** All that differs between one agent CLI and the next. */
export interface Adapter {
  program: string;
  npmPackage: string;
  testedVersion: string;
  /** Where it keeps a sign-in, from the home folder. */
  signInFile: string;
  /** The folders of its home that it or we must write to. */
  ownFolders: string[];
  /** A program that its tools run, which it would otherwise try to download. */
  needs?: { program: string; packageName: string };
  invoke(setup: CliSetup, guidance: Guidance): CliInvocation;
  /** For a solver in a project: the CLI loads what is there as it does for its user, but for the way to the model. */
  invokeInProject(setup: CliSetup): Promise<CliInvocation>;
  reader(home: string): EventReader;
}

/** A count of tokens. It is bounded so that sums stay safe integers, and a bad one reads as 0. */
export const Count = z.int().nonnegative().max(1e12).catch(0);

export function sumOfTokens(sofar: Tokens | undefined, more: Tokens): Tokens {
  const sum = (kind: keyof Tokens) => (sofar?.[kind] ?? 0) + (more[kind] ?? 0);
  return { input: sum("input"), output: sum("output"), cacheRead: sum("cacheRead"), cacheWrite: sum("cacheWrite") };
}

export const MAX_RETRIES = 3;
/** The gateway times each request, and may hold one through an outage. So a CLI's own time-outs are set to this. */
export const NEVER_MS = 2_000_000_000;
