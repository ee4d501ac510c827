import { basename } from "node:path";
import { z } from "zod";
import { mapping, text, weight } from "../base/parsing/fields.ts";
import { textOfFile } from "../base/parsing/text-file.ts";
import { parseYaml } from "../base/parsing/yaml.ts";
import { refusal } from "../base/refusal.ts";
import { orProblem, UserError } from "../base/user-error.ts";
import { findName, namesOf } from "./entries.ts";
import { listInputFiles } from "./input-files.ts";
import { MAX_CRITERIA, MAX_RUBRIC_BYTES } from "./limits.ts";
import type { TaskRubric } from "./task-source.ts";

const Item = z.preprocess(
  (item) => (typeof item === "string" ? { text: item } : item),
  mapping({ text, weight }).pipe(z.looseObject({ text: z.string({ error: "is missing; say what must hold" }) })),
);
const listError = { error: 'must be a list of lines like "- text: The total is 42."' };
export const CriterionItems = z
  .array(Item, listError)
  .max(MAX_CRITERIA, { error: `has more than ${MAX_CRITERIA} items; merge some` });
const RubricFile = mapping({ criteria: CriterionItems });

export function criteriaOf(items: z.output<typeof CriterionItems>, place: string): TaskRubric["criteria"] {
  const read = items.map(({ text, weight }) => ({
    conditions: [text],
    weight: z.number().default(1).parse(weight),
  }));
  if (!read.some(({ weight }) => weight > 0)) throw refusal(place, `${listError.error}, with some weight`);
  return read;
}

/** A file like `check.py` or `rubric.json` was meant to grade, and would silently not. */
function refuseNearMiss(directory: string, names: string[]): undefined {
  const meant = names.find((name) => /^(check|rubric)s?(\.|$)/i.test(name));
  if (!meant) return undefined;
  const fix = /^check/i.test(meant) ? "name the program check, with no ending" : "write the criteria in rubric.yaml";
  throw refusal(directory, `${meant} is not read; ${fix}`);
}

/** A task's `grading/` folder: a rubric.yaml, or else a check. */
export function readUserRubric(directory: string, description: string): TaskRubric | undefined {
  const names = namesOf(directory);
  const [rubricFile, checkFile] = [["rubric.yaml", "rubric.yml"], ["check"]].map(
    (wanted) => wanted.flatMap((name) => findName(directory, names, name) ?? [])[0],
  );
  const rubric: TaskRubric = { description, criteria: [], otherLines: [] };
  try {
    if (rubricFile && checkFile) throw refusal(directory, "holds both a rubric and a check; keep one");
    if (checkFile) {
      // The check's text is kept so that leaks of it are found. A compiled program has none.
      const source = orProblem(() => textOfFile(checkFile, MAX_RUBRIC_BYTES));
      const otherLines = (typeof source === "string" ? source : "").split("\n");
      const files = listInputFiles(directory, "", new Set());
      return { ...rubric, otherLines, check: { program: basename(checkFile), files } };
    }
    if (!rubricFile) return refuseNearMiss(directory, names);
    const source = textOfFile(rubricFile, MAX_RUBRIC_BYTES);
    rubric.otherLines = source.split("\n");
    const { criteria = [] } = parseYaml(RubricFile, source, rubricFile).values;
    return { description, criteria: criteriaOf(criteria, `${rubricFile}: criteria`), otherLines: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ...rubric, problem: error.message.replace(directory, "grading") };
  }
}
