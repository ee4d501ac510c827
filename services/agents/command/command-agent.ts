import { join } from "node:path";
import type { Spend } from "../../../events/agent.ts";
import { logFailure } from "../../base/logger.ts";
import { messageOf } from "../../base/user-error.ts";
import type { Agent, AgentCall, AgentResult, Ending } from "../agent.ts";
import { failed, INTERRUPTED, unpaid } from "../ending.ts";
import { missingVariables } from "../process/environment.ts";
import { Excerpt } from "../process/excerpt.ts";
import { endingWithoutExit } from "../process/process-ending.ts";
import { type ProcessEnd, runProcess } from "../process/run-process.ts";
import { missingForSandbox } from "../sandbox/missing.ts";
import { sandboxKindOf } from "../sandbox/open.ts";
import { LineGroups } from "./line-groups.ts";
import { readUsage } from "./usage-file.ts";
import { missingProgram, withPinnedFiles } from "./users-command.ts";

// As in sysexits.h.
const OUTAGE_EXIT_CODE = 75;
const CREDENTIALS_EXIT_CODE = 77;
export const MAX_REPLY_BYTES = 2 ** 20;
const MAX_PREVIEWED_CHARS = 64 * 1024;
const STDERR_TAIL_CHARS = 600;
const RECORDED_STDERR_CHARS = 4_000;
/** Of a solver's stderr, where that is all that it printed. */
const STDERR_KEPT = { headChars: 16_000, tailChars: 32_000 };
const USAGE_FILE_NAME = "harness2-usage.json";

/** Any program: the prompt goes to its stdin, and its stdout is both the trajectory and the reply. */
export const commandAgent: Agent = {
  async missing(settings, environment, signal) {
    const program = settings.command?.[0];
    if (!program) return ["a command agent needs a program: add, for example, command: [node, ./my-agent.mjs]"];
    const problems = [
      ...missingVariables(settings, environment),
      ...(await missingForSandbox(settings, environment, signal)),
    ];
    const isImages = (await sandboxKindOf(settings, environment)) === "container";
    return [...(isImages ? [] : await missingProgram(program, environment)), ...problems];
  },

  // Any other program of the worker's would lack its libraries in a container.
  programs: ({ command = [] }) => command.slice(0, 1).filter((program) => program === "node"),

  async run(call) {
    const usageFile = join(call.folders.tmp, USAGE_FILE_NAME);
    const result = await runProgram(call, usageFile).catch((error: unknown) => ({
      ending: failed("error", messageOf(error)),
      reply: "",
    }));
    const { spend, problem } = await readUsage(usageFile, call.settings.price);
    if (problem) {
      const text = `The usage file was not read in full: ${problem}.`;
      await call.record({ type: "note", text }).catch(logFailure("warn", text));
    }
    return { spend, ...result };
  },
};

/** Has a spend only when the program never ran. */
type ProgramResult = Omit<AgentResult, "spend"> & { spend?: Spend };

async function runProgram(call: AgentCall, usageFile: string): Promise<ProgramResult> {
  if (call.signal.aborted) return unpaid(INTERRUPTED);
  const { settings, folders } = call;
  const command = settings.command ?? [];
  const harness = call.project?.harness ?? join(folders.workspace, "harness");
  const groups = new LineGroups();
  const reply = new Excerpt({ headChars: 0, tailChars: MAX_REPLY_BYTES });
  const stderr = new Excerpt({
    headChars: 0,
    tailChars: call.recordsStderr ? RECORDED_STDERR_CHARS : STDERR_TAIL_CHARS,
  });
  const stderrKept = new Excerpt(STDERR_KEPT);
  let printedBytes = 0;
  let halfLine = "";

  const end = await runProcess(call, {
    command: withPinnedFiles(command, folders),
    input: call.prompt,
    variables: { HARNESS2_USAGE_FILE: usageFile, HARNESS2_HARNESS: call.role === "solver" ? harness : undefined },
    timeoutSeconds: settings.timeoutSeconds,
    onStderr(text) {
      stderr.add(text);
      stderrKept.add(text);
    },
    async onStdout(text) {
      printedBytes += Buffer.byteLength(text);
      reply.add(text);
      const lineEnd = text.lastIndexOf("\n") + 1;
      if (lineEnd > 0) call.preview?.(halfLine + text.slice(0, lineEnd));
      halfLine = lineEnd > 0 ? text.slice(lineEnd) : halfLine.length < MAX_PREVIEWED_CHARS ? halfLine + text : halfLine;
      for (const group of groups.add(text)) await call.record({ type: "output", text: group });
    },
  });
  if (groups.rest) await call.record({ type: "output", text: groups.rest });
  if (call.role === "solver" && reply.text.trim() === "" && stderrKept.text.trim() !== "")
    await call.record({ type: "output", text: stderrKept.text });

  const said = stderr.text.replaceAll(folders.files, ".").trim();
  if (call.recordsStderr && said) await call.record({ type: "note", text: said });
  const ending = endingOf(end, command[0] ?? "", call.recordsStderr ? "" : said);
  if (end.kind === "unstarted") return unpaid(ending);
  if (ending.kind === "finished" && call.role !== "solver" && printedBytes > MAX_REPLY_BYTES) {
    const message = `${command[0]} replied with more than ${MAX_REPLY_BYTES / 2 ** 20} MB: send its logs to stderr`;
    return { ending: failed("error", message), reply: "" };
  }
  return { ending, reply: reply.text };
}

function endingOf(end: ProcessEnd, program: string, stderr: string): Ending {
  if (end.kind !== "exited") return endingWithoutExit(end, program, stderr);
  if (end.code === 0) return { kind: "finished" };
  const said = stderr ? `: ${stderr}` : "";
  if (end.code === OUTAGE_EXIT_CODE) {
    return {
      ...failed("error", `${program} reported that its provider is unavailable (exit code ${end.code})${said}`),
      outage: "certain",
    };
  }
  if (end.code !== CREDENTIALS_EXIT_CODE) return failed("error", `${program} exited with code ${end.code}${said}`);
  return failed("credentials", `${program} reported refused credentials or no quota (exit code ${end.code})${said}`);
}
