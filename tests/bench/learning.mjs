// One round of `learn`, decided by grades: its calls, its stand-ins, and how long it would take with no engine at all.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { criticalPath } from "./schedules.mjs";
import { domainsOf, durationOf, numbered, phasesOf, standIn } from "./workload.mjs";

const CANDIDATES = numbered("distil", 3);
const [LOSER, WINNER] = CANDIDATES;
const OWN = "own";
const TEST_REPEATS = 3;
/** Distillers work on no one task. */
const LEARNING = "learning";

const trainOf = (workload) => domainsOf(workload).flat();
const testOf = (workload) => trainOf(workload).map((task) => `${task}-unseen`);
const nameOf = ({ task, role, label }) => `${task} ${label} ${role}`;

/** Adds as many test tasks as the project has training tasks, and a rubric for each of both. */
export function writeLearning(directory, workload) {
  const [train, test] = [trainOf(workload), testOf(workload)];
  writeFileSync(join(directory, "split.json"), JSON.stringify({ train, test }));
  for (const id of [...train, ...test]) {
    mkdirSync(join(directory, "tasks", id, "grading"), { recursive: true });
    writeFileSync(join(directory, "tasks", id, "task.md"), `Sum up ${id}.\n`);
    writeFileSync(join(directory, "tasks", id, "grading/rubric.yaml"), "criteria:\n  - text: The sum is right.\n");
  }
}

export const learnOptions = ({ slots }) => ({
  splitFile: "split.json",
  candidates: CANDIDATES.length,
  repeats: TEST_REPEATS,
  concurrency: slots,
});

/** Rollouts that are compared have equal labels, and so have their grades. This adds the harness that they are of. */
function labelOf({ role, label, folders: { workspace } }) {
  const read = (path) => (existsSync(join(workspace, path)) ? readFileSync(join(workspace, path), "utf8") : "");
  if (role === "judge") return /repeat\d+-\w+/.exec(read("context/output.md"))[0];
  if (!label.startsWith("repeat")) return label;
  return `${label}-${/distil\d+/.exec(read("harness/memory.md"))?.[0] ?? OWN}`;
}

/** Every task is refined in full, and only one candidate's work passes. Each call is noted in `made`. */
export function learningStandIn(times, made) {
  const agent = standIn(times);
  return {
    ...agent,
    async run(asked) {
      const label = labelOf(asked);
      const call = { task: CANDIDATES.includes(label) ? LEARNING : asked.task, role: asked.role, label };
      made.push(call);
      const result = await agent.run({ ...asked, ...call });
      if (label === "triage") return { ...result, reply: `${result.reply}<refine>yes</refine>` };
      if (call.role !== "judge") return result;
      return { ...result, reply: `<verdict>${label.endsWith(WINNER) ? "pass" : "fail"}</verdict>` };
    },
  };
}

/** For each step after the practice, its chains of calls. A grade waits for its own rollout, and for no other. */
function laterSteps(workload, heat) {
  const compared = (tasks, harnesses, repeats) =>
    tasks.flatMap((task) =>
      harnesses.flatMap((harness) =>
        numbered("repeat", repeats).map((repeat) =>
          ["solver", "judge"].map((role) => ({ task, role, label: `${repeat}-${harness}` })),
        ),
      ),
    );
  const final = trainOf(workload).filter((task) => !heat.includes(task));
  return {
    distil: CANDIDATES.map((label) => [{ task: LEARNING, role: "composer", label }]),
    heat: compared(heat, [OWN, ...CANDIDATES], 1),
    final: compared(final, [OWN, WINNER], 1),
    test: compared(testOf(workload), [OWN, WINNER], TEST_REPEATS),
  };
}

/**
 * The critical path of each step. They add up, since a step's results decide which calls the next one makes.
 * `made` only says which tasks were dealt to the heat, and must be exactly the calls that the path is of.
 */
export function learningPath(workload, made) {
  const heat = made.filter(({ role, label }) => role === "solver" && label === `repeat1-${LOSER}`);
  const steps = laterSteps(
    workload,
    heat.map(({ task }) => task),
  );
  const practice = trainOf(workload).flatMap((task) => Object.values(phasesOf(task, workload.k, workload)));
  const expected = [...practice, ...Object.values(steps)].flat(2).map(nameOf);
  const names = made.map(nameOf);
  const odd = expected.find((name) => !names.includes(name)) ?? names.find((name) => !expected.includes(name));
  if (odd || names.length !== expected.length)
    throw new Error(`the graphs differ: ${names.length} calls for ${expected.length}${odd ? `, as in ${odd}` : ""}`);
  const chainMs = (chain) => chain.reduce((ms, call) => ms + durationOf(call, workload), 0);
  const later = Object.entries(steps).map(([step, chains]) => [step, Math.max(...chains.map(chainMs))]);
  return { practise: criticalPath(workload), ...Object.fromEntries(later) };
}
