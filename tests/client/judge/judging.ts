import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newServedProject } from "../../support/project.ts";

export const RUBRIC = "criteria:\n  - text: It names the apples\n    weight: 3\n  - text: It names the pears\n";
export const verdict = (word) => ({ reply: `<reason>I read it.</reason><verdict>${word}</verdict>` });
export const read = (call, file) => readFileSync(join(call.workspace, "context", file), "utf8");

/** Scripted: bases name apples, finals name both fruits, and the judge looks for the criterion's last word. */
export function fruitScript(call) {
  if (call.role === "judge") {
    return verdict(
      read(call, "output.md").includes(read(call, "criterion.md").trim().split(" ").at(-1)) ? "pass" : "fail",
    );
  }
  if (call.role !== "solver") return undefined;
  writeFileSync(join(call.workspace, "output/answer.txt"), call.mode === "base" ? "apples" : "apples and pears");
  return { reply: "done\n" };
}

export async function gradedProject({ tasks = ["tax/a"], settings = {}, files = undefined } = {}) {
  const rubrics = Object.fromEntries(tasks.map((id) => [`tasks/${id}/grading/rubric.yaml`, RUBRIC]));
  const project = await newServedProject({ tasks, settings, files: files ?? rubrics });
  project.agent.script = fruitScript;
  project.judge = async (options = {}, hooks = {}) => {
    const before = project.agent.calls.length;
    const summary = await project.using((client) => client.judge(options, hooks));
    project.calls = project.agent.calls.slice(before);
    return summary;
  };
  return project;
}

export const scoresOf = ({ tasks }, index = 0) =>
  Object.fromEntries(Object.entries(tasks[index].arms).map(([arm, { score }]) => [arm, score]));
