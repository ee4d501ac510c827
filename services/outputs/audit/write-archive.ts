import { createWriteStream } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import pLimit from "p-limit";
import { create } from "tar";
import { encode } from "../../../events/codec.ts";
import { FORMAT_VERSION } from "../../../events/message.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { type ArchiveManifest, LOGS, MANIFEST, SHELVES } from "./archive-format.ts";
import { Audit, type Verification } from "./audit.ts";
import type { Material, Stored } from "./material.ts";

const BLOBS_AT_ONCE = 16;

async function* framed(messages: AsyncIterable<Stored>, count: number): AsyncGenerator<Uint8Array> {
  let left = count;
  for await (const { data } of messages) {
    if (left-- === 0) return;
    yield encode(data);
  }
}

/** Writes the entries into `folder`, and returns their names in the archive's order. */
async function lay(material: Material, audit: Audit, { head }: Verification, folder: string): Promise<string[]> {
  for (const log of ["log", "grades"] as const) {
    await pipeline(framed(material[log](), audit.messages[log]), createWriteStream(join(folder, LOGS[log])));
  }
  const grades = (await digestOfFile(join(folder, LOGS.grades))).digest;
  const lost = [...new Set(audit.walk.bad.map(({ digest }) => digest))].sort();
  const manifest: ArchiveManifest = { format: FORMAT_VERSION, run: material.run, head, grades, lost };
  await writeFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  const names: string[][] = [[MANIFEST, LOGS.log, LOGS.grades]];
  for (const shelf of SHELVES) {
    await mkdir(join(folder, shelf));
    const written = await pLimit(BLOBS_AT_ONCE).map([...audit.walk.intact[shelf]].sort(), async (digest) => {
      await writeFile(join(folder, shelf, digest), material[shelf]?.read(digest) ?? []);
      return `${shelf}/${digest}`;
    });
    names.push(written);
  }
  return names.flat();
}

/** A tar file, gzipped if its name says so. The same run gives the same bytes, and the file appears only when whole. */
export async function writeArchive(material: Material, file: string): Promise<Verification> {
  const folder = await mkdtemp(join(dirname(file), ".harness2-export-")).catch(refuseFile(dirname(file)));
  try {
    const audit = new Audit(material);
    const verification = await audit.verify();
    if (verification.faults.some(({ kind }) => kind !== "blob") || audit.walk.bad.some(({ malformed }) => malformed)) {
      throw refusal(
        `run "${material.run}"`,
        'is damaged, so no archive of it could be imported; see "harness2 verify"',
      );
    }
    const draft = join(folder, "archive");
    const options = {
      file: draft,
      cwd: folder,
      gzip: /\.t?gz$/i.test(file),
      portable: true,
      mtime: new Date(0),
      strict: true,
    };
    await create(options, await lay(material, audit, verification, folder));
    await rename(draft, file);
    return verification;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
