import pLimit from "p-limit";
import type { Digest } from "../../../events/digest.ts";
import { TaskStream } from "../../../events/launch.ts";
import { Library, LibraryEntry } from "../../../events/refine/library.ts";
import { Rubric } from "../../../events/rubric.ts";
import { Seal, SharedLessons } from "../../../events/run-events.ts";
import { type BlobReader, getValue } from "../../base/blobs/blobs.ts";
import { getManifest } from "../../base/blobs/folder.ts";
import { UserError } from "../../base/user-error.ts";
import { type Citation, cite, citedByTask } from "../../projections/citations.ts";
import type { SHELVES } from "./archive-format.ts";
import type { Material } from "./material.ts";

const CHECKS_AT_ONCE = 32;

type Shelf = (typeof SHELVES)[number];

export interface BadBlob {
  digest: Digest;
  task: string | null;
  as: string;
  /** It is as it was stored, but is not what its citation says. */
  malformed: boolean;
}

async function citedWithin(blobs: BlobReader, { kind, digest, as }: Citation): Promise<Citation[]> {
  const entries = (lessons: Library) =>
    lessons.flatMap(({ task, entry }) => cite("entry", entry, `the lesson of ${task}`));
  switch (kind) {
    case "bytes":
      return [];
    case "seal":
      return getValue(blobs, Seal, digest).then(() => []);
    case "folder":
      return (await getManifest(blobs, digest)).flatMap((file) => cite("bytes", file.digest, `${file.path} in ${as}`));
    case "tasks":
      return (await getValue(blobs, TaskStream, digest)).flatMap(citedByTask);
    case "shared":
      return entries(await getValue(blobs, SharedLessons, digest));
    case "library":
      return entries(await getValue(blobs, Library, digest));
    case "entry":
      return cite("folder", (await getValue(blobs, LibraryEntry, digest)).harness, `the harness in ${as}`);
    case "rubric":
      return cite("folder", (await getValue(blobs, Rubric, digest)).check?.folder, `the check in ${as}`);
  }
}

function unlessUnreachable(error: unknown): undefined {
  if (error instanceof UserError) throw error;
  return undefined;
}

/** Follows citations to every blob that they lead to, and reads each whole, once. */
export class BlobWalk {
  readonly intact: Record<Shelf, Set<Digest>> = { blobs: new Set(), grading: new Set() };
  readonly bad: BadBlob[] = [];
  readonly #material: Material;
  readonly #seen = new Set<string>();
  readonly #limit = pLimit(CHECKS_AT_ONCE);

  constructor(material: Material) {
    this.#material = material;
  }

  async follow(citations: Citation[], task: string | null, from: Shelf = "blobs"): Promise<void> {
    await Promise.all(
      citations.map((citation) => this.#visit(citation, task, citation.kind === "rubric" ? "grading" : from)),
    );
  }

  async #visit(citation: Citation, task: string | null, shelf: Shelf): Promise<void> {
    const { kind, digest, as } = citation;
    const blobs = this.#material[shelf];
    const name = `${shelf} ${kind} ${digest}`;
    if (!blobs || this.#seen.has(name)) return;
    this.#seen.add(name);
    if (!(await this.#limit(() => blobs.check(digest)))) {
      this.bad.push({ digest, task, as, malformed: false });
      return;
    }
    this.intact[shelf].add(digest);
    const within = await this.#limit(() => citedWithin(blobs, citation)).catch(unlessUnreachable);
    if (within) await this.follow(within, task, shelf);
    else this.bad.push({ digest, task, as, malformed: true });
  }
}
