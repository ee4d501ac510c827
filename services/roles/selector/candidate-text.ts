import { join } from "node:path";
import type { Manifest } from "../../base/blobs/folder.ts";
import { counted, figure, indented, oneLine } from "../../base/wording.ts";
import { unshown } from "../../documents/plain-text.ts";
import { textOrNote } from "../../documents/read-files.ts";

export const MAX_FILE_CHARS = 60_000;
export const MAX_CANDIDATE_CHARS = 400_000;
export const MAX_FILES_SHOWN = 200;

/** All of a candidate's deliverables as one text. `directory` already holds the files. */
export async function renderCandidate(id: string, manifest: Manifest, directory: string): Promise<string> {
  const depth = (path: string) => path.split("/").length;
  const shown = manifest.toSorted((a, b) => depth(a.path) - depth(b.path)).slice(0, MAX_FILES_SHOWN);
  const bodies = await renderBodies(shown, directory);
  const leftOut = manifest.length - shown.length;
  return [
    `# Candidate ${id}\n`,
    `${counted(manifest.length, "file")}. The originals are in candidates/${id}/.\n`,
    ...shown.map(({ path, size }) => `## ${oneLine(path)} (${counted(size, "byte")})\n\n${bodies.get(path)}`),
    ...(leftOut > 0 ? [`[harness2 shows no text for ${counted(leftOut, "more file")}; open the originals.]\n`] : []),
  ].join("\n");
}

/** Small files go first and pass on the room they do not need, so a data dump cannot crowd out the report. */
async function renderBodies(files: Manifest, directory: string): Promise<Map<string, string>> {
  const bodies = new Map<string, string>();
  let room = MAX_CANDIDATE_CHARS;
  for (const { path } of files.toSorted((a, b) => a.size - b.size)) {
    const share = Math.min(MAX_FILE_CHARS, Math.floor(room / (files.length - bodies.size)));
    const document = await textOrNote(join(directory, path), share);
    if (document.kind === "text") {
      room -= document.text.length;
      const cut = `\n[harness2 cut this text at ${figure(share)} characters; the original is whole.]\n`;
      bodies.set(path, indented(document.text) + (document.cut ? cut : ""));
    } else {
      bodies.set(path, `${unshown(document.note)}\n`);
    }
  }
  return bodies;
}
