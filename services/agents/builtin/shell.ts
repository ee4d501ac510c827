import type { AgentCall } from "../agent.ts";
import { Excerpt } from "../process/excerpt.ts";
import { type ProcessEnd, runProcess } from "../process/run-process.ts";
import { OVERFILLED } from "../sandbox/memory-folders.ts";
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

export async function runShell(
  call: AgentCall,
  script: string,
  timeoutSeconds: number,
  input = "",
): Promise<ShellResult> {
  const stdout = new Excerpt(OUTPUT_LIMITS);
  const stderr = new Excerpt(OUTPUT_LIMITS);
  const end = await runProcess(call, {
    // Given a socket for stdin, bash would take itself for a remote login and read start-up files.
    command: ["bash", "--norc", "-c", script],
    input,
    timeoutSeconds,
    onStdout: (text) => stdout.add(text),
    onStderr: (text) => stderr.add(text),
  });
  const code = end.kind === "exited" ? end.code : undefined;
  return { code, ended: describe(end, timeoutSeconds), stdout: stdout.text, stderr: stderr.text };
}

export function bashTool(call: AgentCall): Tool {
  const description =
    "Run a command in a new shell that starts in the workspace. Whatever it leaves in the background ends with it. " +
    `It is stopped after ${DEFAULT_TIMEOUT_SECONDS} s unless you give a timeout.`;
  return defineTool("bash", description, async ({ command, timeout = DEFAULT_TIMEOUT_SECONDS }) => {
    // One pipe keeps errors in order with the output around them.
    const { code, ended, stdout, stderr } = await runShell(call, `exec 2>&1; ${command}`, timeout);
    if (code !== 0) throw new Error(`${stdout}${stderr}\n[The command ${ended}.]`.trimStart());
    return stdout || "The command printed nothing.";
  });
}

function describe(end: ProcessEnd, timeoutSeconds: number): string {
  switch (end.kind) {
    case "exited":
      return `exited with code ${end.code}`;
    case "killed":
      return `was ended by ${end.signal}`;
    case "unstarted":
      return `could not start: ${end.reason}`;
    case "timed-out":
      return `was stopped after ${timeoutSeconds} s`;
    case "aborted":
      return "was stopped because the call ended";
    case "overfilled":
      return OVERFILLED;
    case "flooded":
      return "was stopped for printing too much";
  }
}
