import { join } from "node:path";
import type { Environment } from "../../base/environment.ts";
import { quoted } from "../../base/shell-quoting.ts";
import type { AgentCall } from "../agent.ts";
import { Excerpt } from "../process/excerpt.ts";
import { howItEnded } from "../process/process-ending.ts";
import { type ProcessRequest, runProcess } from "../process/run-process.ts";
import { workdirOf } from "../sandbox/sandbox.ts";
import { defineTool, type Tool } from "./tools.ts";

const DEFAULT_TIMEOUT_SECONDS = 300;
const OUTPUT_LIMITS = { headChars: 15_000, tailChars: 15_000 };

export interface ShellResult {
  code: number | undefined;
  /** How it ended, as the rest of a sentence. */
  ended: string;
  stdout: string;
  stderr: string;
}

/** What a script finds beyond the variables of every process. */
export interface Surroundings {
  variables?: Environment;
  /** A file of `export` lines, which need not exist. */
  exportsFile?: string;
}

/** How Claude Code tells a hook or a server where the project is, and its own plugin. */
export function folderVariables(call: AgentCall, plugin?: string): Environment {
  return {
    CLAUDE_PROJECT_DIR: workdirOf(call),
    ...(plugin && { CLAUDE_PLUGIN_ROOT: join(workdirOf(call), plugin), CLAUDE_PLUGIN_DATA: call.folders.home }),
  };
}

/**
 * The harness's variables are set by the shell itself, inside the sandbox. The program that sets the sandbox up gets a
 * request's own variables too, and would obey one such as LD_PRELOAD.
 */
export function shellRequest(
  script: string,
  { variables = {}, exportsFile }: Surroundings,
): Pick<ProcessRequest, "command" | "variables"> {
  const lines = Object.entries(variables).flatMap(([name, value]) =>
    value !== undefined && /^[a-z_]\w*$/i.test(name) ? `export ${name}=${quoted(value)}` : [],
  );
  if (exportsFile) lines.push(`[ ! -f ${quoted(exportsFile)} ] || . ${quoted(exportsFile)}`);
  // Given a socket for stdin, bash would take itself for a remote login and read start-up files.
  const shell = ["bash", "--norc", "-c"];
  if (lines.length === 0) return { command: [...shell, script] };
  return {
    command: [...shell, `eval "$h2_exports"; unset h2_exports; ${script}`],
    variables: { h2_exports: lines.join("\n") },
  };
}

export async function runShell(
  call: AgentCall,
  script: string,
  timeoutSeconds: number,
  { input = "", ...surroundings }: Surroundings & { input?: string },
): Promise<ShellResult> {
  const stdout = new Excerpt(OUTPUT_LIMITS);
  const stderr = new Excerpt(OUTPUT_LIMITS);
  const end = await runProcess(call, {
    ...shellRequest(script, surroundings),
    input,
    timeoutSeconds,
    onStdout: (text) => stdout.add(text),
    onStderr: (text) => stderr.add(text),
  });
  const code = end.kind === "exited" ? end.code : undefined;
  return { code, ended: howItEnded(end, timeoutSeconds), stdout: stdout.text, stderr: stderr.text };
}

export function bashTool(call: AgentCall, surroundings: Surroundings): Tool {
  const description =
    "Run a command in a new shell that starts in the workspace. Whatever it leaves in the background ends with it. " +
    `It is stopped after ${DEFAULT_TIMEOUT_SECONDS} s unless you give a timeout.`;
  return defineTool("bash", description, async ({ command, timeout = DEFAULT_TIMEOUT_SECONDS }) => {
    // One pipe keeps errors in order with the output around them.
    const { code, ended, stdout, stderr } = await runShell(call, `exec 2>&1; ${command}`, timeout, surroundings);
    if (code !== 0) throw new Error(`${stdout}${stderr}\n[The command ${ended}.]`.trimStart());
    return stdout || "The command printed nothing.";
  });
}
