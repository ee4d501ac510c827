import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Digest } from "../../../events/digest.ts";
import type { Rollout } from "../../../events/outcome.ts";
import type { BaseEvidence, StageEvidence } from "../../../events/roles/briefs.ts";
import { type BlobReader, type Blobs, getText } from "../../base/blobs/blobs.ts";
import { getFiles, getManifest, writeFolder } from "../../base/blobs/folder.ts";
import { counted } from "../../base/wording.ts";
import { diffHarness } from "../../harness/diff.ts";
import { writeDocumentTexts } from "./document-texts.ts";
import { describeStop, writeTrajectory } from "./trajectory-text.ts";

/** Where a rollout goes, inside `context/`. */
interface RolloutPlace {
  label: string;
  trajectory: string;
  deliverables: string;
}

/** Writes one base, and returns its item in the prompt's list. */
export async function writeBase(blobs: Blobs, { label, rollout }: BaseEvidence, context: string): Promise<string> {
  const place = { label, trajectory: `rollouts/${label}.md`, deliverables: `deliverables/${label}/` };
  return `${label}: ${await writeRollout(blobs, rollout, context, place)}`;
}

export async function diffFromStart(blobs: BlobReader, start: Digest, harness: Digest, label: string): Promise<string> {
  const [before, after] = await Promise.all([getFiles(blobs, start), getFiles(blobs, harness)]);
  return diffHarness(before, after, { before: "start", after: label });
}

/** Writes one finished stage, and returns its item in the prompt's list. */
export async function writeStage(blobs: Blobs, stage: StageEvidence, context: string): Promise<string> {
  const { label, start, harness } = stage;
  const folder = `pool/${label}/`;
  await writeFolder(blobs, harness, join(context, folder, "harness"));
  writeFileSync(join(context, folder, "harness.diff"), await diffFromStart(blobs, start, harness, label));
  mkdirSync(join(context, "decisions"), { recursive: true });
  writeFileSync(join(context, "decisions", `${label}.md`), await renderDecision(blobs, stage));

  const place = { label, trajectory: `${folder}rollout.md`, deliverables: `${folder}deliverables/` };
  const rollout = await writeRollout(blobs, stage.rollout, context, place);
  const sharing = stage.shares ? ` is that of ${stage.shares}, which ran the same harness, and is no second trial` : "";
  return (
    `${label}: ${describeEdit(stage)}; \`context/${folder}harness/\`, \`context/${folder}harness.diff\`, ` +
    `\`context/decisions/${label}.md\`. Its rollout${sharing}: ${rollout}`
  );
}

function describeEdit({ start, harness, error }: StageEvidence): string {
  if (error !== null) return "fell back to the harness that it started from";
  return start === harness ? "left its harness unchanged" : "edited its harness";
}

async function renderDecision(blobs: Blobs, stage: StageEvidence): Promise<string> {
  const notes = stage.notes === null ? "" : (await getText(blobs, stage.notes)).trim();
  const notesHeading = stage.error === null ? "Notes" : "Notes on the edit that was not admitted";
  return [
    `# ${stage.label}\n\nThis stage ${describeEdit(stage)}.\n`,
    ...(stage.error === null ? [] : [`## Error\n\n${stage.error}\n`]),
    ...(notes === "" ? [] : [`## ${notesHeading}\n\n${notes}\n`]),
  ].join("\n");
}

/** What is missing gets no file. It is said in the returned description instead. */
async function writeRollout(blobs: Blobs, rollout: Rollout, context: string, place: RolloutPlace): Promise<string> {
  if (rollout.kind === "failed") {
    const cause = rollout.failure === "withheld" ? "it was withheld" : "the call failed";
    return `${cause}, so there is no trajectory and no deliverable`;
  }
  const { trajectory, output, delivered, stoppedAt } = rollout;
  const facts = stoppedAt ? [describeStop(stoppedAt)] : [];
  if (trajectory === null) facts.push("left no trajectory");
  else {
    const view = { title: `Rollout ${place.label}`, trajectory, stoppedAt };
    await writeTrajectory(blobs, view, join(context, place.trajectory));
    facts.push(`trajectory in \`context/${place.trajectory}\``);
  }
  const manifest = await getManifest(blobs, output);
  if (manifest.length > 0) {
    await writeFolder(blobs, output, join(context, place.deliverables));
    facts.push(`${counted(manifest.length, "file")} in \`context/${place.deliverables}\``);
    facts.push(...(await writeDocumentTexts(context, place.deliverables, manifest, { redlines: true })));
  }
  if (!delivered) facts.push("delivered nothing");
  return facts.join("; ");
}
