import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../../../events/checkout.ts";
import type { Digest } from "../../../events/digest.ts";
import { type Brief, type EditorBrief, isOfFirstVersion, type ReflectorBrief } from "../../../events/roles/briefs.ts";
import type { TaskRules } from "../../../events/task.ts";
import { type Blobs, getText } from "../../base/blobs/blobs.ts";
import { writeTree } from "../../base/blobs/file-tree.ts";
import { getManifest, type Manifest, writeFolder } from "../../base/blobs/folder.ts";
import { counted, figure, oneLine } from "../../base/wording.ts";
import type { Checkouts } from "../../checkouts/checkouts.ts";
import type { LayoutTarget } from "../../harness/layouts/layouts.ts";
import { required } from "../job.ts";
import { PATCH_FILE, REPLY_FILE } from "../solver/deliverables.ts";
import { checkContext } from "./context-check.ts";
import { writeDocumentTexts } from "./document-texts.ts";
import { equalsIn } from "./equals.ts";
import { firstLibraryEvidence, libraryEvidence } from "./library-evidence.ts";
import { writeBase, writeStage } from "./rollout-evidence.ts";

export const MAX_NAMES_LISTED = 20;

export interface EvidenceFolder {
  blobs: Blobs;
  root: string;
  context: string;
  agent: LayoutTarget;
  checkouts?: Checkouts | undefined;
}

/**
 * Fills `context/` with the task and a role's own evidence. Each step returns its own items for the prompt's list,
 * so the list names only what was written. Equal briefs give equal bytes.
 */
export async function writeContext(
  space: EvidenceFolder,
  { task, rules }: Brief,
  writeOwn: () => Promise<string[]>,
): Promise<string[]> {
  const { blobs, context } = space;
  mkdirSync(context, { recursive: true });
  writeFileSync(join(context, "task.md"), await getText(blobs, task.request));
  const inputs = await getManifest(blobs, task.input);
  const folder = task.checkout ? "input/" : "source/";
  const given =
    task.checkout && inputs.length === 0
      ? []
      : [
          await place(space, task.input, `context/${folder}`, "the task's inputs"),
          ...(await writeDocumentTexts(context, folder, inputs, { redlines: true })),
        ];
  const own = await writeOwn();
  await checkContext(context, rules.answerKeyPaths);
  // The source comes after the tripwire, which would read all of it for every call.
  const source = task.checkout ? [await lendSource(space, task.checkout, rules)] : [];
  return ["`context/task.md`: the request", ...source, ...given, ...own];
}

async function lendSource(
  { context, checkouts }: EvidenceFolder,
  checkout: Checkout,
  rules: TaskRules,
): Promise<string> {
  const files = await required(checkouts).lendSource(checkout, join(context, "source"));
  const source = `\`context/source/\`: the repository before any change, ${counted(files, "file")}; search it, and read only what you need`;
  if (rules.deliverable === "reply") return source;
  return `${source}. A deliverable is \`${PATCH_FILE}\`, a solver's whole change to it. The \`${REPLY_FILE}\` beside that is only what the solver says that it did`;
}

export async function writeRollouts(
  { blobs, context }: EvidenceFolder,
  brief: EditorBrief | ReflectorBrief,
): Promise<string[]> {
  const contents: string[] = [];
  for (const base of brief.bases) contents.push(await writeBase(blobs, base, context));
  for (const stage of brief.pool) contents.push(await writeStage(blobs, stage, context));
  return isOfFirstVersion(brief) ? contents : [...contents, ...equalsIn(brief)];
}

export async function writeLibrary(
  { blobs, context }: EvidenceFolder,
  brief: EditorBrief | ReflectorBrief,
): Promise<string[]> {
  const evidence = isOfFirstVersion(brief) ? firstLibraryEvidence : libraryEvidence;
  const library = brief.library && (await evidence(blobs, brief.library));
  if (!library || library.lessons === 0) return [];
  await writeTree(blobs, library.tree, join(context, "library"));
  return [`\`context/library/INDEX.md\`: ${counted(library.lessons, "lesson")} from earlier tasks`];
}

/** Writes a stored folder at `path` in the workspace, and describes it. */
export async function place(
  { blobs, root }: EvidenceFolder,
  folder: Digest,
  path: string,
  what: string,
): Promise<string> {
  await writeFolder(blobs, folder, join(root, path));
  return describeFolder(path, what, await getManifest(blobs, folder));
}

export function describeFolder(path: string, what: string, manifest: Manifest): string {
  const names = manifest.slice(0, MAX_NAMES_LISTED).map((file) => `\n  - \`${oneLine(file.path)}\``);
  if (manifest.length > names.length) names.push(`\n  - and ${figure(manifest.length - names.length)} more`);
  return `\`${path}\`: ${what}, ${counted(manifest.length, "file")}${names.join("")}`;
}
