// Harvey's Legal Agent Benchmark. One file holds both the assignment and its rubric.
import { join } from "node:path";
import { z } from "zod";
import { parseOrRefuse, text } from "../../base/parsing/fields.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal } from "../../base/refusal.ts";
import { entryOf, findName } from "../entries.ts";
import { listInputFiles, readRequestFile, type Withheld } from "../input-files.ts";
import { parseJson, placeIn } from "../json-file.ts";
import { MAX_CRITERIA, MAX_RUBRIC_BYTES, MAX_TASK_NESTING } from "../limits.ts";
import type { TaskContent, TaskRubric } from "../task-source.ts";
import type { Benchmark, BenchTask } from "./benchmark.ts";
import { readRubricFile } from "./rubric-file.ts";

const SYSTEM_PROMPT = `You are a lawyer who has been handed one assignment and its file.

- The matter's documents are in input/. Print any of them as text with \`read-doc FILE\`; it reads Word, Excel,
  PowerPoint, PDF and e-mail files.
- Write each deliverable to output/, under exactly the name that the assignment gives and in the format that the name implies.
- Rest every statement of fact on the documents.
- Before you finish, open each file that you wrote with \`read-doc\` and see that it says what you meant.
`;

const GUIDANCE = `These are legal assignments: analysis, drafting, review or research on a file of documents. The domain is \
the practice area. Requests are short, and leave unsaid much that a supervising lawyer would expect. Only the files in \
output/ count, under the names that the request gives. Their reader has neither the source documents nor the trajectory.`;

const optionalText = z.string({ error: "must be text" }).trim().nullish();
const objectError = { error: "must be a JSON object" };

/** The criteria are left out on purpose: parsing drops them, so they cannot reach a solver. */
const Assignment = z.object(
  {
    instructions: optionalText,
    deliverables: z.record(z.string(), z.unknown(), { error: "must map file names to text" }).nullish(),
  },
  objectError,
);

const listError = { error: "must be a list of criteria, with at least one" };
const LabCriterion = z.object(
  {
    title: optionalText,
    match_criteria: text,
    deliverables: z.array(text, { error: "must be a list of file names" }).nullish(),
    evaluation_options: z
      .object({ include_docx_redlines: z.boolean({ error: "must be true or false" }).nullish() }, objectError)
      .nullish(),
  },
  objectError,
);
const Grading = z.object(
  {
    title: optionalText,
    criteria: z
      .array(LabCriterion, listError)
      .min(1, listError)
      .max(MAX_CRITERIA, { error: `has more than ${MAX_CRITERIA} items; merge some` }),
  },
  objectError,
);

export function lab(twoLevel: boolean): Benchmark {
  return {
    name: "lab",
    title: "LAB",
    rules: {
      deliverable: "files",
      answerKeyPaths: ["task.json"],
      requiredPhrases: ["output/", "read-doc"],
      guidance: GUIDANCE,
    },
    systemPrompt: SYSTEM_PROMPT,
    taskFolders: ["tasks"],
    marker: "task.json",
    inputFolder: "documents",
    hidden: ["task.json"],
    maxDepth: twoLevel ? 2 : MAX_TASK_NESTING,
    read,
    rubric,
  };
}

function taskFile({ directory, names }: BenchTask): string {
  return findName(directory, names, "task.json") ?? join(directory, "task.json");
}

function read(task: BenchTask, withheld: Withheld): TaskContent {
  const file = taskFile(task);
  const json = parseJson(file, textOfFile(file, MAX_RUBRIC_BYTES));
  const { instructions, deliverables } = parseOrRefuse(Assignment, json, placeIn(file));
  const asked = instructions || instructionsBeside(task, withheld);
  if (!asked) throw refusal(file, "instructions: is missing or empty; write the request there");
  const unnamed = Object.keys(deliverables ?? {}).filter((name) => !asked.includes(name));
  const reminder = unnamed.length > 0 ? `\nDeliver: ${unnamed.map((name) => `\`${name}\``).join(", ")}.\n` : "";
  const documents = findName(task.directory, task.names, "documents");
  if (documents && !entryOf(documents).stats.isDirectory()) {
    throw refusal(documents, "must be a folder; put the file inside one");
  }
  return { request: `${asked}\n${reminder}`, input: documents ? listInputFiles(documents, "", withheld) : [] };
}

function instructionsBeside({ directory, names }: BenchTask, withheld: Withheld): string {
  const file = findName(directory, names, "instructions.md");
  return file ? readRequestFile(file, withheld).trim() : "";
}

function rubric(task: BenchTask): TaskRubric {
  const file = taskFile(task);
  return readRubricFile(task.directory, file, (json) => {
    const { title, criteria } = parseOrRefuse(Grading, json, placeIn(file));
    return {
      description: title ?? "",
      criteria: criteria.map(({ title, match_criteria, deliverables, evaluation_options }) => ({
        ...(title ? { title } : {}),
        conditions: [match_criteria],
        weight: 1,
        ...(deliverables?.length ? { files: deliverables } : {}),
        ...(evaluation_options?.include_docx_redlines ? { redlines: true } : {}),
      })),
    };
  });
}
