import { join } from "node:path";
import type { EditOutcome } from "../../../events/outcome.ts";
import { EditorBrief, isOfFirstVersion } from "../../../events/roles/briefs.ts";
import { type Blobs, putText } from "../../base/blobs/blobs.ts";
import { type Files, getFiles, putFiles } from "../../base/blobs/folder.ts";
import { admit } from "../../harness/admission.ts";
import { pastedProblems } from "../../harness/pasted/problems.ts";
import { isFromProject } from "../../harness/placement.ts";
import { boundProblems } from "../../harness/problems.ts";
import { type EvidenceFolder, place, writeContext, writeLibrary, writeRollouts } from "../evidence/workspace.ts";
import type { Aftermath } from "../job.ts";
import { taskJob } from "../task-job.ts";
import { editorPrompt } from "./prompt.ts";
import { protectedItems } from "./protected-files.ts";
import { parseNotes } from "./reply.ts";
import { type TaskWork, taskTexts } from "./task-texts.ts";

async function writeForEditor(space: EvidenceFolder, brief: EditorBrief): Promise<string[]> {
  return [
    await place(space, brief.harness, "context/harness/", "the harness to edit"),
    ...(await protectedItems(space.blobs, brief)),
    ...(await writeRollouts(space, brief)),
    ...(await writeLibrary(space, brief)),
  ];
}

/** Version 1 of the method judges a portable harness whole, and its repairs are not told where their stage began. */
async function startingHarness(brief: EditorBrief, blobs: Blobs, given: Files): Promise<Files | undefined> {
  if (brief.start) return getFiles(blobs, brief.start);
  const isJudgedWhole = brief.problems.length > 0 || (isOfFirstVersion(brief) && !isFromProject(given));
  return isJudgedWhole ? undefined : given;
}

function workOf({ task, bases, pool }: EditorBrief): TaskWork {
  const outputs = [...bases, ...pool].flatMap(({ rollout }) => (rollout.kind === "rollout" ? rollout.output : []));
  return { task, outputs };
}

/** `works` are the tasks whose answers a general edit must not hold. */
export async function editOf(
  brief: EditorBrief,
  { blobs, workspace, reply }: Aftermath,
  inRepository = brief.task.checkout !== undefined,
  works = [workOf(brief)],
): Promise<EditOutcome> {
  const given = await getFiles(blobs, brief.harness);
  const start = await startingHarness(brief, blobs, given);
  const { files, problems } = await admit(join(workspace, "context", "harness"), brief.rules, given, {
    start,
    inRepository,
    protect: brief.editRules?.protect,
  });
  const pasted = brief.editRules?.general ? await pastedProblems(start ?? given, files, taskTexts(blobs, works)) : [];
  // A repair needs something to start from, even when the edit left nothing.
  const [harness, notes] = await Promise.all([
    files.size === 0 ? brief.harness : putFiles(blobs, files),
    putText(blobs, parseNotes(reply)),
  ]);
  return { kind: "edit", harness, problems: boundProblems([...problems, ...pasted]), notes };
}

/** The proposer and the composer differ only in their prompts. */
export const editorJob = taskJob({
  brief: EditorBrief,
  prompt: editorPrompt,
  writeEvidence: async (space, brief) => ({
    contents: await writeContext(space, brief, () => writeForEditor(space, brief)),
  }),
  conclude: editOf,
});
