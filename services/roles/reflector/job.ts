import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Outcome } from "../../../events/outcome.ts";
import { Library, type LibraryEntry } from "../../../events/refine/library.ts";
import { isOfFirstVersion, ReflectorBrief } from "../../../events/roles/briefs.ts";
import { type Blobs, getValue, putValue } from "../../base/blobs/blobs.ts";
import { getFiles, getManifest, putFiles } from "../../base/blobs/folder.ts";
import { sum } from "../../base/lists.ts";
import { oneLine } from "../../base/wording.ts";
import { MAX_HARNESS_BYTES, MAX_HARNESS_FILES } from "../../harness/limits.ts";
import { isFromProject } from "../../harness/placement.ts";
import { changedFiles } from "../../harness/texts.ts";
import { type EvidenceFolder, place, writeContext, writeLibrary, writeRollouts } from "../evidence/workspace.ts";
import type { Aftermath } from "../job.ts";
import { readTag } from "../tags.ts";
import { taskJob } from "../task-job.ts";
import { reflectorPrompt } from "./prompt.ts";
import { parseReflection } from "./reply.ts";
import { withAbsencesMarked, withoutLabels } from "./standalone.ts";

async function writeForReflector(space: EvidenceFolder, brief: ReflectorBrief): Promise<string[]> {
  const { label, ids, why } = brief.adoption;
  const sortedIds = Object.fromEntries(Object.entries(ids).sort(([a], [b]) => (a < b ? -1 : 1)));
  const adoption = JSON.stringify({ label, ids: sortedIds, why }, null, 2);
  writeFileSync(join(space.context, "adoption.json"), `${adoption}\n`);
  return [
    `\`context/adoption.json\`: why ${label} was adopted`,
    await place(space, brief.harness, "context/harness/", "the adopted harness"),
    await place(space, brief.baseHarness, "context/base-harness/", "the harness before any edit"),
    ...(await writeRollouts(space, brief)),
    ...(await writeLibrary(space, brief)),
  ];
}

/** What of an entry must be reworded or added for a reader on another task. */
async function standalone(blobs: Blobs, brief: ReflectorBrief, entry: LibraryEntry, reply: string) {
  const held = (await getManifest(blobs, entry.harness)).map(({ path }) => path);
  const library = brief.library ? await getValue(blobs, Library, brief.library) : [];
  const named = readTag(reply, "corrects").values.at(-1)?.replaceAll("`", "");
  const corrects = library.find(({ task }) => oneLine(task) === named)?.task;
  const plain = (text: string) => withoutLabels(text, brief);
  const edits = plain(withAbsencesMarked(entry.edits, held));
  return { edits, cue: plain(entry.cue), lesson: plain(entry.lesson), evidence: plain(entry.evidence), corrects };
}

/** Every later call gets a copy of an entry's harness, and other runs may read it, so a project's keeps only its edits. */
async function editedPart(blobs: Blobs, { harness, baseHarness }: ReflectorBrief) {
  const [adopted, base] = await Promise.all([getFiles(blobs, harness), getFiles(blobs, baseHarness)]);
  const bytes = sum([...base.values()].map(({ length }) => length));
  if (!isFromProject(base) && base.size <= MAX_HARNESS_FILES && bytes <= MAX_HARNESS_BYTES) return {};
  return { harness: await putFiles(blobs, changedFiles(base, adopted)), onlyEdited: true };
}

async function lessonOf(brief: ReflectorBrief, { blobs, reply }: Aftermath): Promise<Outcome> {
  const reflection = parseReflection(reply);
  if (reflection.kind === "none") return { kind: "no-lesson" };
  if (reflection.kind === "refused") return { kind: "no-lesson", problem: reflection.problem };
  const { kind: _, ...lesson } = reflection;
  const { task, mode, harness, adoption } = brief;
  const { label, why } = adoption;
  const entry: LibraryEntry = { task: task.id, domain: task.domain, mode, harness, label, why, ...lesson };
  const changes = isOfFirstVersion(brief) ? {} : await standalone(blobs, brief, entry, reply);
  return {
    kind: "lesson",
    entry: await putValue(blobs, { ...entry, ...changes, ...(await editedPart(blobs, brief)) }),
  };
}

export const reflectorJob = taskJob({
  brief: ReflectorBrief,
  prompt: reflectorPrompt,
  writeEvidence: async (space, brief) => ({
    contents: await writeContext(space, brief, () => writeForReflector(space, brief)),
  }),
  conclude: lessonOf,
});
