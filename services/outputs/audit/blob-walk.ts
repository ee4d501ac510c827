import pLimit from "p-limit";
import type { Digest } from "../../../events/digest.ts";
import { UserError } from "../../base/user-error.ts";
import type { Citation } from "../../projections/citations.ts";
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
      citations.map((citation) => this.#visit(citation, task, citation.kind.isGrading ? "grading" : from)),
    );
  }

  async #visit(citation: Citation, task: string | null, shelf: Shelf): Promise<void> {
    const { kind, digest, as } = citation;
    const blobs = this.#material[shelf];
    const name = `${shelf} ${kind.name} ${digest}`;
    if (!blobs || this.#seen.has(name)) return;
    this.#seen.add(name);
    if (!(await this.#limit(() => blobs.check(digest)))) {
      this.bad.push({ digest, task, as, malformed: false });
      return;
    }
    this.intact[shelf].add(digest);
    const cited = async () => (kind.citedWithin ? kind.citedWithin(await blobs.get(digest), as) : []);
    const within = await this.#limit(cited).catch(unlessUnreachable);
    if (within) await this.follow(within, task, shelf);
    else this.bad.push({ digest, task, as, malformed: true });
  }
}
