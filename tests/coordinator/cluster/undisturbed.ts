import { newProject } from "../../support/project.ts";

export const TASKS = ["law/a", "tax/a", "tax/b"];

/** Outputs, harnesses and lessons. Summaries are left out, since they count the lost attempts. */
export const delivered = (results) =>
  Object.entries(results).filter(([path]) => /\/(output|harness)\/|^library\//.test(path));

let calm: Promise<{ calls: number; files: unknown[] }>;

/** What the tasks come to in one process on one machine, with no fault. */
export function undisturbed() {
  calm ??= newProject({ tasks: TASKS }).then(async (project) => {
    const files = delivered(project.results(await project.run()));
    if (!files.some(([path]) => path.startsWith("library/"))) throw new Error("The undisturbed run left no lesson");
    return { calls: project.calls.length, files };
  });
  return calm;
}
