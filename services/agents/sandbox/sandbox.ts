import type { Readable, Writable } from "node:stream";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import type { AgentCall, CallSite } from "../agent.ts";
import type { Disk } from "../builtin/disk.ts";
import { startUnconfined } from "../process/unconfined.ts";
import { findBubblewrap, startInBubblewrap } from "./bubblewrap.ts";

export type Exit =
  | { kind: "exited"; code: number }
  | { kind: "killed"; signal: string }
  /** Its sandbox broke. */
  | { kind: "lost"; reason: string };

export interface ProcessTree {
  stdin: Writable;
  stdout: Readable;
  stderr: Readable;
  exited: Promise<Exit>;
  /** Whether its files in memory passed their limit before it ended. Only bubblewrap has any. */
  overfilled?: Promise<boolean>;
  /** Resolves once the process and all that it started have ended. */
  end(): Promise<void>;
}

export interface ProcessStart {
  command: string[];
  variables: Environment;
  /** Ports on the worker's loopback that it may reach. */
  ports: number[];
}

/** Where one attempt's processes run. An agent does not know which kind it has. */
export interface Sandbox {
  /** Where processes start: the call's workspace, or a task's own working folder. */
  workdir: string;
  /** The program that runs a script of ours. */
  node: string;
  /** Set where the agent's files are not the worker's. */
  disk?: Disk;
  /** Throws when it cannot: nothing ever runs less confined than was asked. */
  start(call: AgentCall, process: ProcessStart): Promise<ProcessTree>;
  /** Resolves when nothing of it is left. */
  close(): Promise<void>;
}

export type SandboxKind = Exclude<AgentSettings["sandbox"], "auto">;

/** `auto` is bubblewrap, and a container where there is an image to run or no bubblewrap. */
export async function sandboxKindOf(
  { sandbox, image }: Pick<AgentSettings, "sandbox" | "image">,
  environment: Environment,
): Promise<SandboxKind> {
  if (sandbox !== "auto") return sandbox;
  return !image && process.platform === "linux" && (await findBubblewrap(environment)) ? "bubblewrap" : "container";
}

/** `programs` are those of the worker that a container must be lent. */
export async function openSandbox(site: CallSite, programs: string[] = []): Promise<Sandbox> {
  const kind = await sandboxKindOf(site.settings, site.environment);
  if (kind === "container") return (await import("../container/container-sandbox.ts")).containerSandbox(site, programs);
  const start = kind === "none" ? startUnconfined : startInBubblewrap;
  return { workdir: site.folders.workspace, node: process.execPath, start, close: async () => {} };
}

/** The folder in which the call's agent works, as its processes see it. */
export function workdirOf({ sandbox, folders }: Pick<AgentCall, "sandbox" | "folders">): string {
  return sandbox?.workdir ?? folders.workspace;
}
