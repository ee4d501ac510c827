import { join } from "node:path";
import type { AgentSettings, Confinement } from "../../events/agent.ts";
import type { Setup } from "../../events/checkout.ts";
import type { AgentCall } from "../agents/agent.ts";
import type { AttemptFolders } from "../agents/attempt-folders.ts";
import { Excerpt } from "../agents/process/excerpt.ts";
import { endingWithoutExit } from "../agents/process/process-ending.ts";
import { type ProcessEnd, runProcess } from "../agents/process/run-process.ts";
import { missingForSandbox } from "../agents/sandbox/missing.ts";
import type { Environment } from "../base/environment.ts";
import { Secrets } from "../base/secrets/secrets.ts";

export const MAX_SETUP_MINUTES = 30;
const LAST_LINES = 12;
const PRINTED = { headChars: 0, tailChars: 20_000 };
/** A failure's message is cut at 1,000, and the end matters most. */
const SHOWN_CHARS = 800;
/**
 * What setup leaves in its home is copied to every workspace, and these would double that. Yarn's cache is not among
 * them, since Yarn loads packages from it.
 */
const CACHES = ["npm_config_cache", "PIP_CACHE_DIR", "UV_CACHE_DIR", "POETRY_CACHE_DIR"];

export class SetupError extends Error {}

export interface SetupPlace {
  confinement: Confinement;
  folders: AttemptFolders;
  environment: Environment;
  signal: AbortSignal;
}

function failureOf(end: ProcessEnd): string | undefined {
  if (end.kind === "exited") return end.code === 0 ? undefined : `repo.setup exited with code ${end.code}`;
  const ending = endingWithoutExit(end, "repo.setup", "");
  return ending.kind === "failed" ? ending.message : `repo.setup did not end within ${MAX_SETUP_MINUTES} minutes`;
}

/** Runs the command at the top of the checkout in `folders`, as an agent's process would run. */
export async function runSetup(
  { command, access }: Setup,
  { confinement, folders, environment, signal }: SetupPlace,
): Promise<void> {
  const timeoutSeconds = MAX_SETUP_MINUTES * 60;
  const settings: AgentSettings = {
    kind: "command",
    ...confinement,
    env: access.env,
    allowHosts: access.hosts,
    mounts: access.mounts,
    timeoutSeconds,
    maxTurns: 1,
  };
  const [lack] = await missingForSandbox(settings, environment);
  if (lack) throw new SetupError(`repo.setup cannot start: ${lack}`);
  const names = { role: "solver", task: "setup", mode: "setup", label: "setup", prompt: "" } as const;
  const call: AgentCall = { ...names, settings, folders, environment, signal, record: async () => {} };
  const printed = new Excerpt(PRINTED);
  const end = await runProcess(call, {
    command: ["sh", "-c", `exec 2>&1\n${command}`],
    variables: Object.fromEntries(CACHES.map((name) => [name, join(folders.tmp, name)])),
    timeoutSeconds,
    onStdout: (text) => printed.add(text),
    onStderr: (text) => printed.add(text),
  });
  const failure = failureOf(end);
  if (!failure) return;
  const said = new Secrets(environment, access.env).maskText(printed.text.replaceAll(folders.root, ""));
  const last = said.trim().split("\n").slice(-LAST_LINES).join("\n").slice(-SHOWN_CHARS);
  const closed =
    confinement.sandbox !== "none" && access.hosts.length === 0
      ? " (it has no network unless repo.setupHosts names hosts)"
      : "";
  throw new SetupError(`${failure}${closed}${last && `; its last lines:\n${last}`}`);
}
