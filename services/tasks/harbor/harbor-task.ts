import { existsSync } from "node:fs";
import { join } from "node:path";
import { findName } from "../entries.ts";
import type { FoundFolder } from "../folder-walk.ts";
import type { NetworkChoice } from "./network.ts";
import type { TaskConfig } from "./task-config.ts";

/** What the user allows a task's container. */
export interface ContainerSettings {
  /** Closed by default. */
  network?: NetworkChoice;
  /** More hosts, the names of the variables that it is granted, and the reward that is the score. */
  verifier?: { allowHosts?: string[]; env?: string[]; reward?: string };
  /** The names of the variables that the solver is granted. */
  solverEnv?: string[];
  /** The user has set the solver's time limit, which then holds in place of a task's. */
  ownTimeout?: boolean;
  /** The solver runs each task's reference solution. */
  withSolutions?: boolean;
}

export interface HarborTask extends FoundFolder {
  config: TaskConfig;
}

/** A file or folder at the top of a task, in any letter case. It need not exist. */
export function partOf({ directory, names }: FoundFolder, name: string): string {
  return findName(directory, names, name) ?? join(directory, name);
}

/** Below the top a name is exact, since programs in the container use it. */
export function has(task: FoundFolder, part: string, name = ""): boolean {
  return existsSync(join(partOf(task, part), name));
}
