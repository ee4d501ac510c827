import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import type { AgentCall } from "../agent.ts";
import { makeCallFolders } from "../call-folders.ts";
import { Excerpt } from "./excerpt.ts";
import { runProcess } from "./run-process.ts";

const TRIAL_TIMEOUT_SECONDS = 60;
const TRIAL_OUTPUT = { headChars: 30_000, tailChars: 0 };

/** Runs a command as a call of this agent would, sandbox included, and gives what it printed. Throws when it fails. */
export async function trialRun(command: string[], settings: AgentSettings, environment: Environment): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), "harness2-trial-"));
  try {
    const folders = makeCallFolders(root);
    const call: AgentCall = {
      ...{ role: "solver", task: "check", mode: "base", label: "check", prompt: "", folders, environment },
      settings,
      signal: new AbortController().signal,
      record: async () => {},
    };
    const [stdout, stderr] = [new Excerpt(TRIAL_OUTPUT), new Excerpt(TRIAL_OUTPUT)];
    const end = await runProcess(call, {
      command,
      lent: isAbsolute(command[0] ?? "") ? [] : command.slice(0, 1),
      timeoutSeconds: TRIAL_TIMEOUT_SECONDS,
      onStdout: (text) => stdout.add(text),
      onStderr: (text) => stderr.add(text),
    });
    if (end.kind === "exited" && end.code === 0) return stdout.text;
    throw new Error(end.kind === "unstarted" ? end.reason : stderr.text.split("\n")[0] || "it gave no reason");
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
