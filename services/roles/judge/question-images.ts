import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { digestOfBytes } from "../../../events/digest.ts";
import type { Criterion, Rubric } from "../../../events/rubric.ts";
import type { Manifest } from "../../base/blobs/folder.ts";
import { startOf } from "../../base/wording.ts";
import { extractApart } from "../../documents/convert-apart.ts";
import { formatOf, holdsImages, imageTypeOf } from "../../documents/format.ts";
import { MAX_DOCUMENT_BYTES } from "../../documents/limits.ts";
import { filesFor, isWork, MAX_JUDGED_FILES, refuseIfTimedOut } from "./question-text.ts";

export const MAX_JUDGED_IMAGES = 8;
const MAX_NAME_CHARS = 60;
const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

/**
 * The paths of the images that go with a question: image files, then those inside documents, and none twice. Files
 * that the criterion names come first. `output` already holds the files, and what is taken from them goes to `unpacked`.
 */
export async function imagesFor(
  rubric: Rubric,
  criterion: Criterion,
  manifest: Manifest,
  { output, unpacked }: { output: string; unpacked: string },
): Promise<string[]> {
  if (!criterion.images) return [];
  const named = new Set(filesFor(rubric, criterion, manifest).map(([, path]) => path));
  const files = manifest.filter(({ path }) => isWork(path));
  files.sort((a, b) => Number(named.has(b.path)) - Number(named.has(a.path)));
  const standalone = files.filter(({ path }) => IMAGE.test(path));
  const images = new Map(standalone.map(({ digest, path }) => [digest, join(output, path)]));
  const documents = files.flatMap(({ path, size }) => {
    const format = formatOf(path, Buffer.alloc(0));
    return holdsImages(format) && size <= MAX_DOCUMENT_BYTES ? { path, format } : [];
  });
  for (const { path, format } of documents.slice(0, MAX_JUDGED_FILES)) {
    if (images.size >= MAX_JUDGED_IMAGES) break;
    const extracted = await extractApart(() => readFile(join(output, path)), format);
    refuseIfTimedOut(path, extracted);
    for (const base64 of extracted.kind === "images" ? extracted.base64 : []) {
      const bytes = Buffer.from(base64, "base64");
      const digest = digestOfBytes(bytes);
      if (images.has(digest) || images.size >= MAX_JUDGED_IMAGES) continue;
      const extension = imageTypeOf(bytes)?.replace("image/", "");
      const file = join(unpacked, `${images.size + 1}-${startOf(basename(path), MAX_NAME_CHARS)}.${extension}`);
      await mkdir(unpacked, { recursive: true });
      await writeFile(file, bytes);
      images.set(digest, file);
    }
  }
  return [...images.values()].slice(0, MAX_JUDGED_IMAGES);
}
