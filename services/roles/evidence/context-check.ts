import { readdirSync } from "node:fs";
import { oneLine } from "../../base/wording.ts";
import {
  answerKeyMatcher,
  fileHoldsGraderMarker,
  holdsGraderMarker,
  withoutGraderMarkers,
} from "../../harness/tripwire.ts";
import { EvidenceError } from "./evidence-error.ts";

function filesBelow(root: string, folder = ""): string[] {
  return readdirSync(`${root}/${folder}`, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesBelow(root, `${folder}${entry.name}/`) : folder + entry.name,
  );
}

/** Runs the tripwire over what was really written, so that it also covers evidence added later. */
export async function checkContext(context: string, answerKeyPaths: string[]): Promise<void> {
  const isAnswerKey = answerKeyMatcher(answerKeyPaths);
  for (const path of filesBelow(context).sort()) {
    const refuse = (problem: string) =>
      new EvidenceError(
        `context/${oneLine(withoutGraderMarkers(path))} ${problem}, so this evidence was shown to no agent`,
      );
    if (isAnswerKey(path)) throw refuse("has the path of an answer key");
    if (holdsGraderMarker(path, "evidence") || (await fileHoldsGraderMarker(`${context}/${path}`)))
      throw refuse("holds a grader's marker");
  }
}
