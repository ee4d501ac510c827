// The same rollouts by `harness2 eval` and by the tools that a user would pick instead, each as one whole command.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { installInspect, runOnInspect } from "./inspect/run.mjs";
import { BARE, CLI, folderOnDisk } from "./project.mjs";
import { installPromptfoo, runOnPromptfoo } from "./promptfoo/run.mjs";
import { numbered } from "./workload.mjs";

const SCRIPT = fileURLToPath(new URL("rollout.sh", import.meta.url));
const AT_ONCE = 8;
/** These expect another reply, so a tool that passes everything is found out. */
const ONE_WRONG_IN = 10;

async function runOnHarness2({ directory, tasks, script, atOnce }) {
  const settings = { tasks: "tasks.json", sandbox: "none", agents: { solver: { command: ["sh", script, "output"] } } };
  const rows = tasks.map(({ id, expected }) => ({ id, request: id, expected }));
  writeFileSync(join(directory, "harness2.yaml"), JSON.stringify(settings));
  writeFileSync(join(directory, "tasks.json"), JSON.stringify(rows));
  const flags = ["--harness", "none", "--repeats", "1", "--concurrency", `${atOnce}`, "--json"];
  const { stdout, durationMs } = await execa(process.execPath, [CLI, "eval", ...flags], { ...BARE, cwd: directory });
  const result = JSON.parse(stdout);
  const rollouts = result.tasks.map(({ id: path, candidate: score, outputs }) => {
    const id = path.split("/").at(-1);
    // A task with an expected reply delivers that reply, which the script read from its file.
    const file = join(directory, "runs", result.run, outputs, "candidate/repeat1/reply.md");
    return { id, score, left: existsSync(file) ? readFileSync(file, "utf8") : undefined };
  });
  return { ms: durationMs, rollouts };
}

/** Each gives its command's time and, for each rollout, its task's `id`, its `score` and the text that it `left`. */
export const TOOLS = { harness2: runOnHarness2, inspect: runOnInspect, promptfoo: runOnPromptfoo };

/** Gives their versions. */
export const installPeers = async () => `${await installPromptfoo()}, ${await installInspect()}`;

export async function rolloutsPerSecond(tool, count) {
  const replyOf = (id) => `done ${id}`;
  const tasks = numbered("t", count).map((id, index) => ({
    id,
    expected: index % ONE_WRONG_IN === 0 ? "something else" : replyOf(id),
  }));
  const directory = folderOnDisk();
  try {
    const { ms, rollouts } = await TOOLS[tool]({ directory, tasks, script: SCRIPT, atOnce: AT_ONCE });
    if (rollouts.length !== count) throw new Error(`${tool} made ${rollouts.length} rollouts of ${count}`);
    const byId = new Map(rollouts.map((rollout) => [rollout.id, rollout]));
    for (const { id, expected } of tasks) {
      const { left, score } = byId.get(id) ?? {};
      if (left?.trim() !== replyOf(id) || score !== Number(expected === replyOf(id)))
        throw new Error(`${tool}'s rollout of ${id} left ${JSON.stringify(left)} and scored ${score}`);
    }
    return (count / ms) * 1000;
  } finally {
    rmSync(directory, { recursive: true, force: true, maxRetries: 5 });
  }
}
