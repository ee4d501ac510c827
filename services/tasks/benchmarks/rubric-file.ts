import { textOfFile } from "../../base/parsing/text-file.ts";
import { UserError } from "../../base/user-error.ts";
import { parseJson } from "../json-file.ts";
import { MAX_RUBRIC_BYTES } from "../limits.ts";
import type { TaskRubric } from "../task-source.ts";

/** A rubric with a problem cannot grade, but its text is kept so that leaks of it are still found. */
export function readRubricFile(
  taskDirectory: string,
  file: string,
  rubricIn: (json: unknown) => Pick<TaskRubric, "description" | "criteria">,
): TaskRubric {
  let source = "";
  try {
    source = textOfFile(file, MAX_RUBRIC_BYTES);
    return { ...rubricIn(parseJson(file, source)), otherLines: [] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const problem = error.message.replace(`${taskDirectory}/`, "");
    return { description: "", criteria: [], problem, otherLines: source.split("\n") };
  }
}
