import { readdir } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import pLimit from "p-limit";
import {
  answerKeyMatcher,
  fileHoldsGraderMarker,
  findGraderMarker,
  withoutGraderMarkers,
} from "../harness/tripwire.ts";
import { EvidenceError } from "./evidence-error.ts";
import { oneLine } from "./wording.ts";

const FILES_AT_ONCE = 16;

/** Runs the tripwire over what was really written, so that it also covers evidence added later. */
export async function checkContext(context: string, answerKeyPaths: string[]): Promise<void> {
  const isAnswerKey = answerKeyMatcher(answerKeyPaths);
  const paths = (await readdir(context, { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile())
    .map((entry) => relative(context, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
    .sort();
  const problems = await pLimit(FILES_AT_ONCE).map(paths, async (path) => {
    const place = `context/${oneLine(withoutGraderMarkers(path))}`;
    if (isAnswerKey(path)) return `${place} has the path of an answer key`;
    const marked = findGraderMarker(path, "evidence") || (await fileHoldsGraderMarker(join(context, path)));
    return marked ? `${place} holds a grader's marker` : undefined;
  });
  const problem = problems.find((found) => found !== undefined);
  if (problem) throw new EvidenceError(`${problem}, so this evidence was shown to no agent`);
}
