import { join } from "node:path";
import { z } from "zod";
import type { Criterion } from "../../../events/rubric.ts";
import { parseOrRefuse, text, weight } from "../../base/parsing/fields.ts";
import { refusal } from "../../base/refusal.ts";
import { findName, namesOf } from "../entries.ts";
import { listInputFiles, readRequestFile, type Withheld } from "../input-files.ts";
import { placeIn } from "../json-file.ts";
import { MAX_CRITERIA } from "../limits.ts";
import type { TaskContent, TaskRubric } from "../task-source.ts";
import type { Benchmark, BenchTask } from "./benchmark.ts";
import { readRubricFile } from "./rubric-file.ts";

const SYSTEM_PROMPT = `You are doing one piece of office work in your own occupation.

- The files that the request speaks of are in input/. \`read-doc FILE\` prints a document, workbook, PDF or database as text.
- Put finished deliverables in output/, and nothing else. If you are to change a file that you were given, save the changed copy there.
- Where sources disagree, say which you followed and why.
`;

const GUIDANCE = `These are work assignments from many occupations, and the domain is the occupation. The inputs are mixed \
files that may disagree with each other, and some facts must be looked up. Only the files in output/ count, so a changed \
database or workbook must be saved there. Their reader has neither the request nor the inputs.`;

/** JobBench shows its judge the images only for a rubric that holds one of these words. */
const ASKS_FOR_IMAGES =
  /(?<![\p{L}\p{N}_])(plot|figure|visuali[sz]ation|visuali[sz]e|heatmap|histogram|scatter ?plot|biplot|diagram|q[- ]?q)(?![\p{L}\p{N}_])/iu;

const objectError = { error: "must be a JSON object" };
const Item = z.object(
  {
    rubric: z.string({ error: "must be text" }).trim().nullish(),
    weight: weight.nullish(),
    criterion: z.preprocess(
      (value) => (typeof value === "string" ? [value] : (value ?? [])),
      z.array(text, { error: "must be text or a list of texts" }),
    ),
  },
  objectError,
);
const Items = z
  .array(
    Item.refine(({ rubric, criterion }) => rubric || criterion.length > 0, { error: "is empty; say what must hold" }),
    { error: "must be a list of rubrics" },
  )
  .max(MAX_CRITERIA, { error: `has more than ${MAX_CRITERIA} items; merge some` })
  .nullish();
const RubricsFile = z.object({ rubrics: Items, evaluation_rubrics: Items }, objectError);

export const JOBBENCH: Benchmark = {
  name: "jb",
  title: "JobBench",
  rules: {
    deliverable: "files",
    answerKeyPaths: ["RUBRICS.json", "task_card.md", "files_required_to_search/**", "eval_result/**"],
    requiredPhrases: [],
    guidance: GUIDANCE,
  },
  systemPrompt: SYSTEM_PROMPT,
  taskFolders: ["dataset/main", "dataset", "main"],
  marker: "task_folder",
  inputFolder: "task_folder",
  hidden: ["rubrics.json", "task_card.md", "files_required_to_search", "eval_result", "model_output", "model_traj"],
  maxDepth: 2,
  read,
  rubric,
};

function read({ directory, names }: BenchTask, withheld: Withheld): TaskContent {
  const folder = findName(directory, names, "task_folder") ?? join(directory, "task_folder");
  const file = findName(folder, namesOf(folder), "task_instructions.txt");
  if (!file) throw refusal(folder, "has no TASK_INSTRUCTIONS.txt; write the request in a file of that name");
  const request = readRequestFile(file, withheld).trim();
  if (request === "") throw refusal(file, "is empty; write the request in it");
  return { request: `${request}\n`, input: listInputFiles(folder, "", withheld) };
}

function rubric(task: BenchTask): TaskRubric | undefined {
  const file = findName(task.directory, task.names, "rubrics.json");
  if (!file) return undefined;
  return readRubricFile(task.directory, file, (json) => {
    const { rubrics, evaluation_rubrics } = parseOrRefuse(RubricsFile, json, placeIn(file));
    const items = rubrics?.length ? rubrics : evaluation_rubrics;
    if (!items?.length) throw refusal(file, "rubrics: is missing or empty; list at least one");
    const criteria = items.map(criterionOf);
    // With no weight at all, the original scores the share of single conditions that hold.
    const weighted = criteria.some(({ weight }) => weight > 0);
    return { description: "", criteria: weighted ? criteria : criteria.flatMap(eachCondition) };
  });
}

function criterionOf({ rubric, weight, criterion }: z.output<typeof Item>): Criterion {
  const title = rubric ?? "";
  return {
    ...(title ? { title } : {}),
    conditions: criterion.length > 0 ? criterion : [title],
    weight: weight ?? 0,
    ...([title, ...criterion].some((words) => ASKS_FOR_IMAGES.test(words)) ? { images: true } : {}),
  };
}

function eachCondition(criterion: Criterion): Criterion[] {
  return criterion.conditions.map((condition) => ({ ...criterion, conditions: [condition], weight: 1 }));
}
