import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../../../events/checkout.ts";
import type { SolverBrief } from "../../../events/roles/briefs.ts";
import { getFiles, getManifest, writeFolder } from "../../base/blobs/folder.ts";
import { writePlaced } from "../../checkouts/placing.ts";
import { originOf } from "../../harness/origin.ts";
import { isFromProject, placedFiles } from "../../harness/placement.ts";
import { PROJECT_FOLDER } from "../../harness/surface.ts";
import { describeFolder, type EvidenceFolder, place } from "../evidence/workspace.ts";
import { type Preparation, required } from "../job.ts";

/** What the prompt lists, and how the agent is to take the harness. */
type Workspace = { contents: string[] } & Pick<Preparation, "project">;

async function writeFolders(space: EvidenceFolder, { task, harness }: SolverBrief): Promise<Workspace> {
  if (!task.container) mkdirSync(join(space.root, "output"), { recursive: true });
  const contents = [
    ...(task.container ? [] : [await place(space, task.input, "input/", "the task's inputs")]),
    await place(space, harness, "harness/", "your harness"),
    ...(task.container ? [] : ["`output/`: empty"]),
    ...(task.container?.skills
      ? [`\`${task.container.skills}\`: skills for this task, each a folder with a SKILL.md to read`]
      : []),
  ];
  const files = await getFiles(space.blobs, harness);
  if (!isFromProject(files)) return { contents };
  writePlaced(space.root, placedFiles(files, space.agent));
  return { contents, project: { harness: join(space.root, "harness"), isCheckout: false } };
}

async function writeCheckout(
  space: EvidenceFolder,
  { task, harness }: SolverBrief,
  checkout: Checkout,
): Promise<Workspace> {
  const { blobs, agent } = space;
  const checkouts = required(space.checkouts);
  const files = await getFiles(blobs, harness);
  const placed = placedFiles(files, agent);
  const inputs = await getManifest(blobs, task.input);
  for (const { path, digest, executable } of inputs)
    placed.set(`input/${path}`, { bytes: await blobs.get(digest), executable, isSpare: false });
  await checkouts.forSolver(checkout, placed);
  const portable = join(checkouts.folders.files, ".harness2-harness");
  await writeFolder(blobs, harness, portable);
  // A spare is today's copy of a project's file, so it may hold the fix. The checkout has the one to use.
  for (const spare of originOf(files)?.spares ?? []) rmSync(join(portable, PROJECT_FOLDER, spare), { force: true });
  const contents = [
    `\`./\`: a checkout of the repository${checkout.setup ? ", with its dependencies set up" : ""}`,
    ...(inputs.length > 0
      ? [describeFolder("input/", "the task's inputs, which are no part of the repository", inputs)]
      : []),
  ];
  return { contents, project: { harness: portable, isCheckout: true, hasInput: inputs.length > 0 } };
}

export function writeWorkspace(space: EvidenceFolder, brief: SolverBrief): Promise<Workspace> {
  return brief.task.checkout ? writeCheckout(space, brief, brief.task.checkout) : writeFolders(space, brief);
}
