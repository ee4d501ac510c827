import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { Environment } from "../../base/environment.ts";
import type { AgentCall } from "../agent.ts";
import { Excerpt } from "../process/excerpt.ts";
import { runProcess } from "../process/run-process.ts";
import type { Adapter } from "./adapter.ts";

const VERSION_TIMEOUT_SECONDS = 60;
const VERSION_OUTPUT = { headChars: 300, tailChars: 0 };

export function installAdvice({ npmPackage, testedVersion }: Adapter): string {
  return `run "npm install -g ${npmPackage}@${testedVersion}"`;
}

/** Starts the CLI as a call would, sandbox included. Throws when it cannot start. */
export async function cliVersion(program: string, settings: AgentSettings, environment: Environment): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), "harness2-version-"));
  try {
    const at = (name: string) => join(root, name);
    const folders = { workspace: at("workspace"), home: at("home"), tmp: at("tmp"), files: at("files") };
    await Promise.all(Object.values(folders).map((folder) => mkdir(folder)));
    const call: AgentCall = {
      ...{ role: "solver", task: "check", mode: "base", label: "check", prompt: "", folders, environment },
      settings,
      signal: new AbortController().signal,
      record: async () => {},
    };
    const [stdout, stderr] = [new Excerpt(VERSION_OUTPUT), new Excerpt(VERSION_OUTPUT)];
    const end = await runProcess(call, {
      command: [program, "--version"],
      timeoutSeconds: VERSION_TIMEOUT_SECONDS,
      onStdout: (text) => stdout.add(text),
      onStderr: (text) => stderr.add(text),
    });
    const version = /\d+\.\d+\.\d+[\w.-]*/.exec(stdout.text)?.[0];
    if (version && end.kind === "exited" && end.code === 0) return version;
    throw new Error(end.kind === "unstarted" ? end.reason : stderr.text.split("\n")[0] || "it printed no version");
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
