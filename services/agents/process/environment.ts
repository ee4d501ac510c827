import { access, constants, stat } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { hasCode, NO_SUCH_PATH, NOT_PERMITTED } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import type { AgentCall } from "../agent.ts";
import { commandFolder } from "./reader-command.ts";

/** All that an agent's processes see of their surroundings. */
export function processEnvironment({ settings, environment, folders, ...call }: AgentCall): Environment {
  return {
    ...Object.fromEntries(settings.env.map((name) => [name, environment[name]])),
    PATH: [commandFolder(folders), environment.PATH].filter(Boolean).join(delimiter),
    HOME: folders.home,
    TMPDIR: folders.tmp,
    HARNESS2_ROLE: call.role,
    HARNESS2_TASK: call.task,
    HARNESS2_MODE: call.mode,
    HARNESS2_LABEL: call.label,
    HARNESS2_TIMEOUT_SECONDS: String(settings.timeoutSeconds),
    HARNESS2_MAX_USD: settings.maxUsd?.toString(),
  };
}

export function missingVariables(settings: AgentSettings, environment: Environment): string[] {
  return settings.env
    .filter((name) => environment[name] === undefined)
    .map((name) => `${name} is listed in env but is not set: export it, put it in .env, or take it off the list`);
}

export async function isInstalled(program: string, environment: Environment): Promise<boolean> {
  return (await findProgram(program, environment)) !== undefined;
}

export async function findProgram(program: string, environment: Environment): Promise<string | undefined> {
  const folders = program.includes("/") ? [""] : (environment.PATH ?? "").split(delimiter);
  const paths = folders.map((folder) => join(folder, program)).filter((path) => isAbsolute(path));
  return paths[(await Promise.all(paths.map(isExecutable))).indexOf(true)];
}

async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK);
    return (await stat(path)).isFile();
  } catch (error) {
    // A shell too passes over an entry of PATH that fails, such as a dead network mount.
    if (!hasCode(error, ...NO_SUCH_PATH, ...NOT_PERMITTED))
      logFailure("warn", "cannot check a program", { path })(error);
    return false;
  }
}
