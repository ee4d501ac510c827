// A command from the settings, whose `./` arguments name files that travel with the call.
import { join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import type { CallFolders } from "../agent.ts";
import { isInstalled } from "../process/environment.ts";

export function isPinned(argument: string): boolean {
  return argument.startsWith("./");
}

export function withPinnedFiles(command: string[], folders: CallFolders): string[] {
  return command.map((argument) => (isPinned(argument) ? join(folders.files, argument) : argument));
}

export async function missingProgram(
  program: string,
  environment: Environment,
  fix = "install it, or name a file beside the settings as ./FILE",
): Promise<string[]> {
  if (isPinned(program) || (await isInstalled(program, environment))) return [];
  return [`the program ${JSON.stringify(program)} was not found or is not executable: ${fix}`];
}
