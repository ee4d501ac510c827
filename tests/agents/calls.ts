import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Spend } from "../../events/agent.ts";
import { Step } from "../../events/trajectory.ts";
import { loadAgent } from "../../services/agents/registry.ts";
import { scratch } from "../support/scratch.ts";

/** A call in fresh folders. `files` are relative to the workspace; those that start with `#!` are executable. */
export function prepareCall({ settings, files = {}, environment = {}, ...rest }) {
  const base = scratch("call");
  const folders = Object.fromEntries(["workspace", "home", "tmp", "files"].map((name) => [name, join(base, name)]));
  const at = (path) => join(folders.workspace, path);
  const layout = (rest.role ?? "solver") === "solver" ? ["input", "harness", "output"] : ["context"];
  for (const folder of [...Object.values(folders), ...layout.map(at)]) mkdirSync(folder);
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
  const steps = [];
  const stop = new AbortController();
  const call = {
    role: "solver",
    task: "tax/a",
    mode: "base",
    label: "base1",
    prompt: "Do the task.",
    settings: { env: [], timeoutSeconds: 120, maxTurns: 30, sandbox: "none", ...settings },
    folders,
    environment: { PATH: process.env.PATH, ...environment },
    signal: stop.signal,
    record: async (step) => void steps.push(Step.parse(step)),
    ...rest,
  };
  const read = (path) => readFileSync(at(path), "utf8");
  async function run() {
    const result = await (await loadAgent(call.settings.kind)).run(call);
    return { ...result, spend: Spend.parse(result.spend), steps, folders, at, read };
  }
  return { call, run, at, read, abort: () => stop.abort() };
}

/** A zombie has ended, whether or not anything reaps it. */
export function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${Number(pid)}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** A command agent that is this shell script. */
export function prepareScript(script, { settings, ...rest } = {}) {
  return prepareCall({ settings: { kind: "command", command: ["sh", "-c", script], ...settings }, ...rest });
}
