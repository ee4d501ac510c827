import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Brief, EditorBrief, ReflectorBrief, SelectorBrief, SolverBrief } from "../../../events/briefs.ts";
import type { Digest } from "../../../events/digest.ts";
import { type Blobs, getText } from "../../base/blobs/blobs.ts";
import { writeTree } from "../../base/blobs/file-tree.ts";
import { getManifest, writeFolder } from "../../base/blobs/folder.ts";
import { counted, figure, oneLine } from "../../base/wording.ts";
import { libraryEvidence } from "../editor/library-evidence.ts";
import { renderPrompt } from "../prompts/render.ts";
import { renderCandidate } from "../selector/candidate-text.ts";
import { checkContext } from "./context-check.ts";
import { writeDocumentTexts } from "./document-texts.ts";
import { writeBase, writeStage } from "./rollout-evidence.ts";
import { writeTrajectory } from "./trajectory-text.ts";

export const MAX_NAMES_LISTED = 20;

interface Workspace {
  blobs: Blobs;
  root: string;
  context: string;
}

/**
 * Fills an empty workspace from a brief and returns the prompt. Equal briefs give equal bytes. Each step below
 * returns its own items for the prompt's list, so the list names only what was written.
 */
export async function prepareWorkspace(
  blobs: Blobs,
  brief: Brief,
  workspace: string,
  limits: { timeoutSeconds: number },
): Promise<string> {
  const space = { blobs, root: workspace, context: join(workspace, "context") };
  const template = await getText(blobs, brief.prompt.template);
  const request = await getText(blobs, brief.task.request);
  if (brief.role === "solver") {
    return renderPrompt(template, brief, { ...limits, request, contents: await writeForSolver(space, brief) });
  }
  mkdirSync(space.context, { recursive: true });
  writeFileSync(join(space.context, "task.md"), request);
  const contents = [
    "`context/task.md`: the request",
    await place(space, brief.task.input, "context/source/", "the task's inputs"),
    ...(await writeDocumentTexts(space.context, "source/", await getManifest(blobs, brief.task.input), {
      redlines: true,
    })),
    ...(await writeForRole(space, brief)),
  ];
  await checkContext(space.context, brief.rules.answerKeyPaths);
  return renderPrompt(template, brief, { ...limits, contents });
}

async function writeForSolver(space: Workspace, { task, harness }: SolverBrief): Promise<string[]> {
  mkdirSync(join(space.root, "output"), { recursive: true });
  return [
    await place(space, task.input, "input/", "the task's inputs"),
    await place(space, harness, "harness/", "your harness"),
    "`output/`: empty",
  ];
}

function writeForRole(space: Workspace, brief: Exclude<Brief, SolverBrief>): Promise<string[]> {
  if (brief.role === "selector") return writeForSelector(space, brief);
  if (brief.role === "reflector") return writeForReflector(space, brief);
  return writeForEditor(space, brief);
}

async function writeForEditor(space: Workspace, brief: EditorBrief): Promise<string[]> {
  const contents = [
    await place(space, brief.harness, "context/harness/", "the harness to edit"),
    ...(await writeRollouts(space, brief)),
  ];
  const library = brief.library && (await libraryEvidence(space.blobs, brief.library));
  if (!library || library.lessons === 0) return contents;
  await writeTree(space.blobs, library.tree, join(space.context, "library"));
  return [...contents, `\`context/library/INDEX.md\`: ${counted(library.lessons, "lesson")} from earlier tasks`];
}

async function writeForSelector({ blobs, context }: Workspace, brief: SelectorBrief): Promise<string[]> {
  const contents: string[] = [];
  for (const { id, content } of brief.candidates) {
    const folder = join(context, "candidates", id);
    const item = `\`context/candidates/${id}.md\``;
    if (brief.shownAs === "transcripts") {
      await writeTrajectory(blobs, { title: `Candidate ${id}`, trajectory: content }, `${folder}.md`);
      contents.push(`${item}: the record of candidate ${id}`);
    } else {
      const manifest = await getManifest(blobs, content);
      await writeFolder(blobs, content, folder);
      writeFileSync(`${folder}.md`, await renderCandidate(id, manifest, folder));
      const originals = `${counted(manifest.length, "file")} in \`context/candidates/${id}/\``;
      contents.push(`${item}: candidate ${id} as text; ${originals}`);
    }
  }
  return contents;
}

async function writeForReflector(space: Workspace, brief: ReflectorBrief): Promise<string[]> {
  const { label, ids, why } = brief.adoption;
  const sortedIds = Object.fromEntries(Object.entries(ids).sort(([a], [b]) => (a < b ? -1 : 1)));
  const adoption = JSON.stringify({ label, ids: sortedIds, why }, null, 2);
  writeFileSync(join(space.context, "adoption.json"), `${adoption}\n`);
  return [
    `\`context/adoption.json\`: why ${label} was adopted`,
    await place(space, brief.harness, "context/harness/", "the adopted harness"),
    await place(space, brief.baseHarness, "context/base-harness/", "the harness before any edit"),
    ...(await writeRollouts(space, brief)),
  ];
}

async function writeRollouts({ blobs, context }: Workspace, brief: EditorBrief | ReflectorBrief): Promise<string[]> {
  const contents: string[] = [];
  for (const base of brief.bases) contents.push(await writeBase(blobs, base, context));
  for (const stage of brief.pool) contents.push(await writeStage(blobs, stage, context));
  return contents;
}

/** Writes a stored folder at `path` in the workspace, and describes it. */
async function place({ blobs, root }: Workspace, folder: Digest, path: string, what: string): Promise<string> {
  await writeFolder(blobs, folder, join(root, path));
  const manifest = await getManifest(blobs, folder);
  const names = manifest.slice(0, MAX_NAMES_LISTED).map((file) => `\n  - \`${oneLine(file.path)}\``);
  if (manifest.length > names.length) names.push(`\n  - and ${figure(manifest.length - names.length)} more`);
  return `\`${path}\`: ${what}, ${counted(manifest.length, "file")}${names.join("")}`;
}
