import { copyFileSync, existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { BARE } from "../project.mjs";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const [PYTHON, INSPECT] = ["python", "inspect"].map((program) => join(HERE, ".venv/bin", program));
/** Nobody is watching, so nothing is drawn or logged for a live view. The log still gets every sample. */
const UNWATCHED = ["--display", "none", "--no-log-realtime", "--no-score-display"];
const SCORES = { C: 1, I: 0 };

/** Gives its version. */
export async function installInspect() {
  if (!existsSync(INSPECT)) {
    await execa("python3", ["-m", "venv", ".venv"], { cwd: HERE });
    await execa(PYTHON, ["-m", "pip", "install", "--requirement", "requirements.txt"], { cwd: HERE });
  }
  return `Inspect ${(await execa(INSPECT, ["--version"], BARE)).stdout}`;
}

export async function runOnInspect({ directory, tasks, script, atOnce }) {
  const samples = join(directory, "samples.json");
  writeFileSync(samples, JSON.stringify(tasks.map(({ id, expected }) => ({ id, input: id, target: expected }))));
  copyFileSync(join(HERE, "task.py"), join(directory, "task.py"));
  const inspect = (...args) => execa(INSPECT, args, { ...BARE, env: { ...BARE.env, HOME: directory }, cwd: directory });
  // Left alone, it runs only as many subprocesses as there are cores.
  const widths = ["--max-samples", "--max-subprocesses", "--max-sandboxes"].flatMap((flag) => [flag, `${atOnce}`]);
  const task = ["task.py", "-T", `samples=${samples}`, "-T", `script=${script}`, "--model", "none"];
  const { durationMs } = await inspect("eval", ...task, ...widths, ...UNWATCHED);
  const name = readdirSync(join(directory, "logs")).find((file) => file.endsWith(".eval"));
  const log = JSON.parse((await inspect("log", "dump", join("logs", name))).stdout);
  if (log.status !== "success") throw new Error(`Inspect ended with ${log.status}: ${log.error?.message}`);
  // The file went with its sandbox, so the reply, which the script read from it, stands for it.
  const rollouts = log.samples.map(({ id, output, scores }) => ({
    id,
    score: SCORES[scores.match.value],
    left: output.completion,
  }));
  return { ms: durationMs, rollouts };
}
