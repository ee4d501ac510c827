// Small invented tasks in the layouts of LAB and JobBench.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratch } from "../../support/scratch.ts";

export const LAB_IDS = ["contracts/leases/renewal/scenario-01", "tax/audit-letter", "tax/late-filing"];
export const JOBBENCH_IDS = ["clerks/task1", "clerks/task2", "surveyors/task1"];

export function writeFiles(root: string, files: Record<string, string | Uint8Array>): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function labTask(id: string, criteria = 3) {
  return {
    title: `Memorandum on ${id}`,
    work_type: "review",
    instructions: `Review the file of ${id}. Output: \`memo.md\`.`,
    deliverables: { "memo.md": "memo.md" },
    criteria: Array.from({ length: criteria }, (_, index) => ({
      id: `C-${index + 1}`,
      title: `Spots hidden defect ${index + 1} of ${id}`,
      match_criteria: `PASS if the memo says that clause ${index + 1} of ${id} lapsed before it was signed. FAIL otherwise.`,
      deliverables: ["memo.md"],
    })),
  };
}

/** The weights are 5, 3 and 2, and the last rubric asks for images. */
export function jobBenchRubrics(id: string) {
  return {
    rubrics: [
      {
        rubric: `Reconciles the ledger of ${id}`,
        weight: 5,
        criterion: [`Gives 417 as the total of ${id}`, `Names the doubled row of ${id}`],
      },
      { rubric: `Explains the gap in ${id}`, weight: 3, criterion: `Traces the gap in ${id} to a refund` },
      { rubric: `Draws a histogram for ${id}`, weight: 2, criterion: [`Labels both axes for ${id}`] },
    ],
  };
}

/** Returns the benchmark's root. `files` are added to every task's documents. */
export function writeLab(root = scratch("lab"), { ids = LAB_IDS, task = labTask, files = {} } = {}): string {
  for (const id of ids) {
    const folder = writeFiles(join(root, "tasks", id), { "task.json": JSON.stringify(task(id), null, 2) });
    writeFiles(join(folder, "documents"), { "letter.txt": `A letter about ${id}.\n`, ...files });
  }
  return root;
}

/** Returns the benchmark's root. `files` are added to every task's folder of inputs. */
export function writeJobBench(
  root = scratch("jb"),
  { ids = JOBBENCH_IDS, rubrics = jobBenchRubrics, files = {} } = {},
): string {
  for (const id of ids) {
    const folder = writeFiles(join(root, "dataset/main", id), {
      "RUBRICS.json": JSON.stringify(rubrics(id), null, 2),
      "task_card.md": `The card of ${id} gives the answer away.\n`,
      "files_required_to_search/rates.txt": `The rates that ${id} must look up.\n`,
    });
    writeFiles(join(folder, "task_folder"), {
      "TASK_INSTRUCTIONS.txt": `Check ledger.csv for ${id}, and write memo.md.\n`,
      "ledger.csv": "item,amount\nrent,400\nstamps,17\n",
      ...files,
    });
  }
  return root;
}
