import { join } from "node:path";
import type { Outcome } from "../../../events/outcome.ts";
import { EditorBrief } from "../../../events/roles/briefs.ts";
import { putText } from "../../base/blobs/blobs.ts";
import { writeTree } from "../../base/blobs/file-tree.ts";
import { getFiles, putFiles } from "../../base/blobs/folder.ts";
import { counted } from "../../base/wording.ts";
import { admit } from "../../harness/admission.ts";
import { type EvidenceFolder, place, writeContext, writeRollouts } from "../evidence/workspace.ts";
import type { Aftermath } from "../job.ts";
import { taskJob } from "../task-job.ts";
import { libraryEvidence } from "./library-evidence.ts";
import { editorPrompt } from "./prompt.ts";
import { parseNotes } from "./reply.ts";

async function writeForEditor(space: EvidenceFolder, brief: EditorBrief): Promise<string[]> {
  const contents = [
    await place(space, brief.harness, "context/harness/", "the harness to edit"),
    ...(await writeRollouts(space, brief)),
  ];
  const library = brief.library && (await libraryEvidence(space.blobs, brief.library));
  if (!library || library.lessons === 0) return contents;
  await writeTree(space.blobs, library.tree, join(space.context, "library"));
  return [...contents, `\`context/library/INDEX.md\`: ${counted(library.lessons, "lesson")} from earlier tasks`];
}

async function editOf(brief: EditorBrief, { blobs, workspace, reply }: Aftermath): Promise<Outcome> {
  const start = await getFiles(blobs, brief.harness);
  const { files, problems } = await admit(join(workspace, "context", "harness"), brief.rules, start);
  // A repair needs something to start from, even when the edit left nothing.
  const [harness, notes] = await Promise.all([
    files.size === 0 ? brief.harness : putFiles(blobs, files),
    putText(blobs, parseNotes(reply)),
  ]);
  return { kind: "edit", harness, problems, notes };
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
