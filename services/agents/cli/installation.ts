import { mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import type { AgentSettings } from "../../../events/agent.ts";
import type { AgentCall, Environment } from "../agent.ts";
import { isInstalled } from "../process/environment.ts";
import { Excerpt } from "../process/excerpt.ts";
import { runProcess } from "../process/run-process.ts";
import type { Adapter } from "./adapter.ts";

const VERSION_TIMEOUT_SECONDS = 60;
const VERSION_OUTPUT = { headChars: 300, tailChars: 0 };

export interface Installation {
  program: string;
  /** What the sandbox must show for it to run. */
  mounts: string[];
}

export function installAdvice({ npmPackage, testedVersion }: Adapter): string {
  return `run "npm install -g ${npmPackage}@${testedVersion}"`;
}

export async function findInstallation(
  { program }: Adapter,
  { PATH = "" }: Environment,
): Promise<Installation | undefined> {
  for (const folder of PATH.split(delimiter)) {
    if (!(await isInstalled(join(folder, program), {}))) continue;
    const real = await realpath(join(folder, program));
    // A launcher from npm finds its native program in a package beside its own.
    const packages = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
    return { program: real, mounts: [packages ?? real, process.execPath] };
  }
  return undefined;
}

/** Starts the CLI as a call would, sandbox included. Throws when it cannot start. */
export async function versionOf(
  found: Installation,
  settings: AgentSettings,
  environment: Environment,
): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), "harness2-version-"));
  try {
    const at = (name: string) => join(root, name);
    const folders = { workspace: at("workspace"), home: at("home"), tmp: at("tmp"), files: at("files") };
    await Promise.all(Object.values(folders).map((folder) => mkdir(folder)));
    const call: AgentCall = {
      ...{ role: "solver", task: "check", mode: "base", label: "check", prompt: "", folders, environment },
      settings: { ...settings, mounts: [...(settings.mounts ?? []), ...found.mounts] },
      signal: new AbortController().signal,
      record: async () => {},
    };
    const [stdout, stderr] = [new Excerpt(VERSION_OUTPUT), new Excerpt(VERSION_OUTPUT)];
    const end = await runProcess(call, {
      command: [found.program, "--version"],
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
