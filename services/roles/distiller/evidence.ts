import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Batch, type Practised } from "../../../events/learn/practice.ts";
import { LibraryEntry } from "../../../events/refine/library.ts";
import type { DistilBrief } from "../../../events/roles/distil-brief.ts";
import { type BlobReader, getText, getValue } from "../../base/blobs/blobs.ts";
import { counted, oneLine } from "../../base/wording.ts";
import { protectedItems } from "../editor/protected-files.ts";
import { renderLesson } from "../evidence/library-folder.ts";
import { diffFromStart } from "../evidence/rollout-evidence.ts";
import { type EvidenceFolder, place } from "../evidence/workspace.ts";

function write({ context }: EvidenceFolder, path: string, text: string): void {
  mkdirSync(dirname(join(context, path)), { recursive: true });
  writeFileSync(join(context, path), text);
}

export async function practisedOf(blobs: BlobReader, { batches }: DistilBrief): Promise<Practised[]> {
  return (await Promise.all(batches.map((batch) => getValue(blobs, Batch, batch)))).flat();
}

/** The selector's reason stays out, as it does of a library: it often gives the answer away. */
async function writePractised(
  space: EvidenceFolder,
  { task, start, adopted, entry }: Practised,
  folder: string,
): Promise<string> {
  const { blobs } = space;
  const files = new Map([["task.md", await getText(blobs, task.request)]]);
  if (adopted !== start) files.set("harness.diff", await diffFromStart(blobs, start, adopted, "adopted"));
  const lesson = entry && (await getValue(blobs, LibraryEntry, entry));
  if (lesson && lesson.edits.trim() !== "") files.set("edits.md", `${lesson.edits.trim()}\n`);
  if (lesson) files.set("lesson.md", renderLesson({ ...lesson, edits: "" }));
  for (const [name, text] of files) write(space, `${folder}/${name}`, text);
  return `\n  - \`context/${oneLine(folder)}/\`: ${[...files.keys()].join(", ")}`;
}

async function writePractice(space: EvidenceFolder, all: Practised[]): Promise<string> {
  const hasModes = new Set(all.map(({ mode }) => mode)).size > 1;
  let items = "";
  for (const each of all)
    items += await writePractised(space, each, `practice/${each.task.id}${hasModes ? `/${each.mode}` : ""}`);
  const parts =
    "`task.md` is the request, `harness.diff` what was adopted, `edits.md` a reflector's verdict on each edit, also on dropped ones, and `lesson.md` its advice";
  return `\`context/practice/<task's id>/\`: ${parts}${items}`;
}

async function writeDrafts(space: EvidenceFolder, { drafts }: DistilBrief): Promise<string[]> {
  const contents: string[] = [];
  for (const { label, start, harness, notes } of drafts) {
    write(space, `drafts/${label}/harness.diff`, await diffFromStart(space.blobs, start, harness, label));
    write(space, `drafts/${label}/notes.md`, notes ? await getText(space.blobs, notes) : "");
    contents.push(`\`context/drafts/${label}/\`: harness.diff, notes.md`);
  }
  return contents;
}

export async function writeForDistiller(
  space: EvidenceFolder,
  brief: DistilBrief,
  practised: Practised[],
): Promise<string[]> {
  // A program that was written to compose for one task may expect this file.
  write(space, "task.md", await getText(space.blobs, brief.task.request));
  for (const { label, start, harness } of brief.lost)
    write(space, `lost/${label}.diff`, await diffFromStart(space.blobs, start, harness, label));
  return [
    await place(space, brief.harness, "context/harness/", "the harness to edit"),
    ...(await protectedItems(space.blobs, brief)),
    ...(brief.drafts.length > 0 ? await writeDrafts(space, brief) : [await writePractice(space, practised)]),
    ...(brief.lost.length > 0 ? [`\`context/lost/\`: ${counted(brief.lost.length, "diff")} that lost`] : []),
  ];
}
