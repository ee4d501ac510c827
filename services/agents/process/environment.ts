import { access, constants, stat } from "node:fs/promises";
import { delimiter, isAbsolute, join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import { hasCode, NO_SUCH_PATH, NOT_PERMITTED } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { AUTHORITIES_VARIABLE, extraAuthorities, shareAuthorities } from "../../base/network/authorities.ts";
import { holdsCredentials, hostOf, isLoopback, proxyFor } from "../../base/network/proxies.ts";
import { messageOf } from "../../base/user-error.ts";
import type { AgentCall } from "../agent.ts";
import type { CallSite } from "../sandbox/sandbox.ts";
import { installedToolkit } from "../toolkit/toolkits.ts";
import { commandFolder } from "./reader-command.ts";

/** Stands for a provider's usual address in the choice of a proxy. It is never reached. */
const ANY_PROVIDER = "https://provider.invalid";

/** All that an agent's processes see of their surroundings. */
export function processEnvironment({ settings, environment, folders, ...call }: AgentCall): Environment {
  // The sandbox's proxy, or the relay, stands in for the company's. The authorities' own file may be out of sight.
  const passed = settings.env.filter((name) => !holdsCredentials(name, environment) && name !== AUTHORITIES_VARIABLE);
  const toolkit = installedToolkit(settings, environment);
  return {
    ...Object.fromEntries(passed.map((name) => [name, environment[name]])),
    PATH: [commandFolder(folders), toolkit && join(toolkit, "bin"), environment.PATH].filter(Boolean).join(delimiter),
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

/** An agent that is written in Python keeps its own interpreter, though the toolkit's comes first on PATH. */
export async function withOwnProgram({ settings, environment }: CallSite, command: string[]): Promise<string[]> {
  const [name = "", ...words] = command;
  return settings.toolkit ? [(await findProgram(name, environment)) ?? name, ...words] : command;
}

/** The variables with which the call's processes trust the user's authorities. The sandbox shows their file. */
export function installAuthorities({ environment, folders }: CallSite): Environment {
  try {
    return shareAuthorities(environment, join(folders.files, ".harness2-authorities.pem"));
  } catch (error) {
    // An agent that would need them has been refused by `missingVariables`.
    return logFailure("debug", "a call goes without the extra authorities")(error) ?? {};
  }
}

export function missingVariables(settings: AgentSettings, environment: Environment): string[] {
  const unset = settings.env
    .filter((name) => environment[name] === undefined)
    .map((name) => `${name} is listed in env but is not set: export it, put it in .env, or take it off the list`);
  return [...unset, ...networkProblems(settings, environment)];
}

/** A faulty proxy or authority stops only an agent that would use it. */
function networkProblems({ kind, baseUrl, allowHosts = [] }: AgentSettings, environment: Environment): string[] {
  const model = kind === "command" ? [] : [baseUrl ?? ANY_PROVIDER];
  const addresses = [...model, ...allowHosts.map((host) => `https://${host}`)].flatMap((each) => URL.parse(each) ?? []);
  try {
    for (const url of addresses) proxyFor(url, environment);
    if (addresses.some((url) => url.protocol === "https:" && !isLoopback(hostOf(url)))) extraAuthorities(environment);
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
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
