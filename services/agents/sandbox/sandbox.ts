import type { Readable, Writable } from "node:stream";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Caps } from "../../../events/container.ts";
import type { Environment } from "../../base/environment.ts";
import type { Disk } from "../builtin/disk.ts";
import type { CallFolders } from "../call-folders.ts";

/** What a sandbox is made from. */
export interface CallSite {
  settings: AgentSettings;
  folders: CallFolders;
  /** The worker's own. */
  environment: Environment;
  signal: AbortSignal;
}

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
  /** Set where they are not those of the call's settings. */
  caps?: Caps;
  /** Throws when it cannot: nothing ever runs less confined than was asked. */
  start(site: CallSite, process: ProcessStart): Promise<ProcessTree>;
  /** Resolves when nothing of it is left. */
  close(): Promise<void>;
}

/** The folder in which the call's agent works, as its processes see it. */
export function workdirOf({ sandbox, folders }: { sandbox?: Sandbox; folders: CallFolders }): string {
  return sandbox?.workdir ?? folders.workspace;
}
