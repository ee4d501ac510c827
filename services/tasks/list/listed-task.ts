// What one row says: its task, and how that is graded.
import { posix } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { digestOf } from "../../../events/digest.ts";
import { parseOrRefuse } from "../../base/parsing/fields.ts";
import { isCrowded, MAX_YAML_PARTS } from "../../base/parsing/yaml.ts";
import { refusal } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { DEFAULT_DOMAIN } from "../find-tasks.ts";
import { MAX_REQUEST_BYTES } from "../limits.ts";
import { type Revisions, requestText, type TaskRef, type TaskRubric } from "../task-source.ts";
import { CriterionItems, criteriaOf } from "../user-rubric.ts";
import { type ColumnReader, isBlank } from "./columns.ts";
import type { Row } from "./row.ts";

export const MAX_ID_BYTES = 200;
const HASHED_ID_CHARS = 12;

const GRADING_FIELDS = ["expected", "check", "rubric"] as const;
/** As JSON or Python writes a list into one cell. */
const WRITTEN_LIST = /^\s*\[\s*(["'{].*)?\]\s*$/s;

export interface ListedTask extends TaskRef {
  place: string;
  /** Its id less its domain. */
  name: string;
  request: string;
  files: string[];
  revisions: Omit<Revisions, "place"> | undefined;
  grading: Pick<TaskRubric, "criteria" | "expected" | "command"> | undefined;
}

const Text = z.string({ error: "must be one text, not a list or a mapping" });

const staysInside = (path: string) => path.split("/").every((part) => !["", ".", ".."].includes(part.trim()));

/** It becomes a folder of results. */
const Name = Text.trim()
  .normalize()
  .refine((name) => staysInside(name) && !/[\p{Cc}\p{Cs}\\]/u.test(name) && Buffer.byteLength(name) <= MAX_ID_BYTES, {
    error: `must be usable as a folder's name; leave out "..", backslashes, line breaks and a slash at either end, and keep it within ${MAX_ID_BYTES} bytes`,
  });

const Revision = Text.trim().regex(/^[^\p{Cc}]+$/u, { error: "must name one commit, on one line" });

const FilePath = Text.trim()
  .transform((path) => posix.normalize(path.replaceAll("\\", "/")).replace(/(?<=.)\/$/, ""))
  .refine((path) => staysInside(path) && !path.includes("\0"), {
    error: "must name files or folders inside the list's folder; move them there, or put a link there",
  });

/** A list, or a text that holds one. */
function listOf<Items>(items: z.ZodType<Items>, split: (text: string) => string[]) {
  return z.preprocess((value, context) => {
    if (typeof value !== "string") return Array.isArray(value) ? value : [value];
    if (!WRITTEN_LIST.test(value)) return split(value);
    if (isCrowded(value)) {
      context.addIssue({ code: "custom", message: `has over ${MAX_YAML_PARTS} values and marks; shorten it` });
      return z.NEVER;
    }
    try {
      // A pretty error copies its whole line, and a cell can have an error at every character.
      return parse(value, { schema: "failsafe", logLevel: "error", prettyErrors: false });
    } catch (error) {
      const problem = messageOf(error).split("\n")[0];
      context.addIssue({ code: "custom", message: `is a broken list (${problem}); write it like ["one", "two"]` });
      return z.NEVER;
    }
  }, items);
}

const Values = z.object({
  request: Text.refine((text) => Buffer.byteLength(text) <= MAX_REQUEST_BYTES, {
    error: `has over ${MAX_REQUEST_BYTES} bytes; move the bulk of it into a file, and name that in "files"`,
  }).transform(requestText),
  id: Name.optional(),
  domain: Text.transform((name) => name.replaceAll("/", "-"))
    .pipe(Name)
    .default(DEFAULT_DOMAIN),
  files: listOf(z.array(FilePath), (text) => text.split(/[\n;,]/).filter((path) => path.trim() !== "")).default([]),
  expected: Text.trim().optional(),
  // A shell would take a carriage return for part of a word.
  check: Text.trim()
    .transform((command) => command.replaceAll("\r\n", "\n"))
    .optional(),
  commit: Revision.optional(),
  testsFrom: Revision.optional(),
  testPatch: Text.optional(),
  rubric: listOf(CriterionItems, (text) => [text]).optional(),
});

/** Undefined for an empty row. */
export function listedTask(row: Row, columns: ColumnReader): ListedTask | undefined {
  const { place } = row;
  if (row.cells.every(([, value]) => isBlank(value))) return undefined;
  const given = columns.valuesOf(row);
  if (given.request === undefined) throw refusal(place, `has no request; write one, or ${columns.requestAdvice}`);

  const values = parseOrRefuse(Values, given, ([field]) => `${place}: ${String(field)}`);
  const { request, id, domain, expected, check, commit, testsFrom, testPatch } = values;
  if (testsFrom && testPatch) throw refusal(place, "has both testsFrom and testPatch; keep one");
  const revisions = (commit ?? testsFrom ?? testPatch) ? { commit, testsFrom, testPatch } : undefined;
  const rubric = values.rubric?.length ? values.rubric : undefined;
  const [way, second] = GRADING_FIELDS.filter((field) => ({ expected, check, rubric })[field] !== undefined);
  if (second) throw refusal(place, `has both ${way} and ${second}, and a task is graded in one way; keep one`);
  const criteria = rubric ? criteriaOf(rubric, `${place}: rubric`) : [];
  const files = [...new Set(values.files)].sort();

  const name = id ?? digestOf([request, files, commit ?? null]).slice(0, HASHED_ID_CHARS);
  const grading = way && { criteria, expected, command: check };
  return { id: `${domain}/${name}`, domain, name, place, request, files, revisions, grading };
}
