// Two harnesses for the viewer to compare. The scripted solver is right where this says so, which shows wiring and never a gain.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ids, learnProject } from "../client/learn/learnings.ts";

/** The candidate wins every task but t2, which it loses in one repeat of two, and t3, which is a tie. */
function isRight({ task, label, files }) {
  const isCandidate = files["harness/system.md"]?.includes("New");
  if (task === "sums/t2") return !isCandidate || label === "repeat1";
  return isCandidate || task === "sums/t3";
}

export async function comparedProject() {
  const world = await learnProject([], ids("t", 9), {
    graded: true,
    listen: { address: "127.0.0.1:0" },
    settings: { splitFile: undefined },
  });
  world.project.write("new/system.md", "New ways.\n");
  world.script = (call) => {
    if (call.role !== "solver") return undefined;
    const answer = isRight(call) ? "right" : "wrong";
    writeFileSync(join(call.workspace, "output/answer.txt"), `${answer} in ${call.task}\n`);
    return { reply: `Done: ${answer}.` };
  };
  const evaluate = (run, options = {}) =>
    world.using((client) => client.eval({ harness: "new", against: "harness", repeats: 2, ...options }), { run });
  return { world, evaluate };
}
