// Scripted agents for whole learnings. The solver is right when its harness has one rule. That shows wiring, never a gain.
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { NO_SPEND } from "../../../events/agent.ts";
import { newServedProject } from "../../support/project.ts";
import { filesIn } from "../../support/scripted-agent.ts";

export const [GOOD, HARMFUL, IDLE] = ["Drop repeated rows.", "Skip the last row.", "Be tidy."];

export const ids = (prefix: string, count: number) =>
  Array.from({ length: count }, (_, index) => `sums/${prefix}${index + 1}`);
export const add = ({ workspace }, rule) =>
  appendFileSync(join(workspace, "context/harness/guardrails.md"), `${rule}\n`);
export const isDistil = ({ label }) => label.startsWith("distil");

export function play(call) {
  const { role, label, workspace } = call;
  const files = filesIn(workspace);
  if (role === "solver") {
    const rules = files["harness/guardrails.md"] ?? files["CLAUDE.md"] ?? "";
    const answer = rules.includes(GOOD) && !rules.includes(HARMFUL) ? "right" : "wrong";
    writeFileSync(join(workspace, "output/answer.txt"), `${answer} ${files["input/numbers.txt"]}`);
    return { reply: `Done: ${answer}.` };
  }
  if (role === "selector") {
    const best = ["A", "B"].find((id) => files[`context/candidates/${id}.md`]?.includes("right"));
    return { reply: `<why>It adds up.</why><choice>${best ?? "A"}</choice><refine>${best ? "no" : "yes"}</refine>` };
  }
  if (role === "reflector")
    return {
      reply:
        "<edits>guardrails.md: helped</edits><cue>Rows</cue><lesson>Drop repeats.</lesson><evidence>Probes</evidence>",
    };
  const rule = { distil1: HARMFUL, distil2: GOOD, distil3: IDLE }[label.split("-")[0]] ?? GOOD;
  add(call, rule);
  const practised = Object.keys(files).flatMap((path) => /^context\/practice\/(.+)\/task\.md$/.exec(path)?.[1] ?? []);
  return {
    reply: `<notes>- guardrails.md: ${rule} Tasks: ${[...practised.slice(0, 2), "sums/invented"].join(", ")}</notes>`,
  };
}

/** Its command agents answer in this process, which is quick. Tasks are graded by a real check, unless `graded` is false. */
export async function learnProject(
  train: string[],
  test: string[],
  { graded = false, settings = {}, listen = undefined } = {},
) {
  const project = await newServedProject({
    listen,
    tasks: [...train, ...test],
    settings: { splitFile: "split.json", ...settings },
  });
  project.write("split.json", JSON.stringify({ train, test }));
  for (const id of [...train, ...test]) {
    project.write(`tasks/${id}/input/numbers.txt`, `numbers of ${id}\n`);
    if (graded)
      project.write(
        `tasks/${id}/grading/rubric.yaml`,
        `criteria:\n  - text: The answer to ${id} is correct, by the SECRET-RUBRIC.\n`,
      );
  }
  const world = { project, calls: [], script: (_call) => undefined, usd: 0, using, learn };
  const command = {
    missing: async () => [],
    async run({ role, task, label, prompt, folders: { workspace }, record }) {
      const call = { role, task, label, prompt, workspace, files: filesIn(workspace) };
      world.calls.push(call);
      const verdict = () => ({
        reply: `<verdict>${call.files["context/output.md"].includes("right") ? "pass" : "fail"}</verdict>`,
      });
      const { reply = "", error } = (await world.script(call)) ?? (role === "judge" ? verdict() : play(call));
      await record({ type: "text", text: reply });
      const ending = error ? { kind: "failed", failure: "error", message: error } : { kind: "finished" };
      return { ending, reply, spend: { ...NO_SPEND, usd: world.usd } };
    },
  };
  function using(use, options = {}) {
    return project.using(use, { agents: { command }, ...options });
  }
  async function learn({ run = undefined, ...options } = {}, hooks = {}) {
    const before = world.calls.length;
    const result = await using((client) => client.learn({ repeats: 1, ...options }, hooks), { run });
    return { ...result, calls: world.calls.slice(before) };
  }
  return world;
}
