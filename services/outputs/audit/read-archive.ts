import { createReadStream, existsSync } from "node:fs";
import { mkdtemp, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { decodeMultiStream } from "@msgpack/msgpack";
import { type ReadEntry, Unpack } from "tar";
import { z } from "zod";
import type { Digest } from "../../../events/digest.ts";
import { digestOfFile } from "../../base/blobs/digests.ts";
import { FolderBlobs } from "../../base/blobs/folder-blobs.ts";
import { jsonIn } from "../../base/failures.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { messageOf, orProblem } from "../../base/user-error.ts";
import { figure, oneLine } from "../../base/wording.ts";
import {
  ArchiveManifest,
  FILE_NAME,
  FOLDER_NAME,
  LOGS,
  MANIFEST,
  MAX_ARCHIVE_BYTES,
  MAX_ARCHIVE_ENTRIES,
  MAX_MANIFEST_BYTES,
  MAX_MESSAGE_BYTES,
} from "./archive-format.ts";
import { Audit, type Fault, type Verification } from "./audit.ts";
import type { Material, Stored } from "./material.ts";

export interface Archive extends Material {
  blobs: FolderBlobs;
  grading: FolderBlobs;
  audit: Audit;
  verification: Verification;
  /** The faults that the run did not have when it was exported. */
  damage: Fault[];
}

const damaged = (file: string, problem: string) => refusal(file, `is damaged, or no archive of a run: ${problem}`);

async function unpack(file: string, folder: string): Promise<void> {
  let [entries, bytes] = [0, 0];
  function problemOf({ path, type, size }: ReadEntry): string | undefined {
    bytes += size;
    if (++entries > MAX_ARCHIVE_ENTRIES) return `it has more than ${figure(MAX_ARCHIVE_ENTRIES)} entries`;
    if (bytes > MAX_ARCHIVE_BYTES) return `it unpacks to more than ${MAX_ARCHIVE_BYTES / 1024 ** 3} GiB`;
    const belongs = type === "Directory" ? FOLDER_NAME.test(path) : type === "File" && FILE_NAME.test(path);
    return belongs ? undefined : `it holds "${oneLine(path)}", which has no place in one`;
  }
  const refused = new AbortController();
  function filter(_: string, entry: unknown): boolean {
    const problem = refused.signal.reason ?? problemOf(entry as ReadEntry);
    if (problem) refused.abort(problem);
    return !problem;
  }
  // Sizes are bounded above, and a long run of one byte is an honest deliverable.
  const unpacker = new Unpack({
    cwd: folder,
    strict: true,
    preserveOwner: false,
    filter,
    maxDecompressionRatio: Infinity,
  });
  const failure = await pipeline(createReadStream(file), unpacker, { signal: refused.signal }).catch(
    (error: NodeJS.ErrnoException) => {
      if (error.code === "ENOSPC" || error.code === "EDQUOT")
        throw refusal(tmpdir(), "has no room to unpack the archive; set TMPDIR to a larger disk");
      return messageOf(error);
    },
  );
  const problem = refused.signal.reason ?? failure;
  if (problem) throw damaged(file, problem);
}

async function* messagesIn(file: string, path: string): AsyncGenerator<Stored> {
  const limits = {
    maxBinLength: MAX_MESSAGE_BYTES,
    maxArrayLength: 0,
    maxMapLength: 0,
    maxStrLength: 0,
    maxExtLength: 0,
  };
  let seq = 0;
  try {
    for await (const value of decodeMultiStream<undefined>(createReadStream(path), limits)) {
      const data = z.instanceof(Uint8Array).parse(value);
      yield { seq: ++seq, data };
    }
  } catch {
    throw damaged(file, `a log cannot be read after its message ${seq}`);
  }
}

function readManifest(file: string, folder: string): ArchiveManifest {
  const absent = [MANIFEST, ...Object.values(LOGS)].find((name) => !existsSync(join(folder, name)));
  if (absent) throw damaged(file, `it has no ${absent}`);
  const text = orProblem(() => textOfFile(join(folder, MANIFEST), MAX_MANIFEST_BYTES));
  const { data, error } = ArchiveManifest.safeParse(typeof text === "string" ? jsonIn(text) : undefined);
  if (data) return data;
  throw error.issues[0]?.path[0] === "format"
    ? refusal(file, error.issues[0].message)
    : damaged(file, `its ${MANIFEST} cannot be read`);
}

async function open(file: string, folder: string, savedHead: Digest | undefined): Promise<Archive> {
  await unpack(file, folder);
  const { run, head, grades, lost } = readManifest(file, folder);
  const material = {
    run,
    log: () => messagesIn(file, join(folder, LOGS.log)),
    grades: () => messagesIn(file, join(folder, LOGS.grades)),
    blobs: new FolderBlobs(join(folder, "blobs")),
    grading: new FolderBlobs(join(folder, "grading")),
  };
  const audit = new Audit(material);
  const { faults, ...found } = await audit.verify(savedHead);
  const differs = (what: string) =>
    faults.push({ kind: "head", task: null, seq: null, problem: `${what} not as exported` });
  if (found.head !== head) differs("the log is");
  if ((await digestOfFile(join(folder, LOGS.grades))).digest !== grades) differs("the grades are");
  const excused = new Set(lost);
  for (const { digest, malformed } of audit.walk.bad) if (malformed) excused.delete(digest);
  const verification = { ...found, ok: faults.length === 0, faults };
  return { ...material, audit, verification, damage: faults.filter(({ blob }) => !(blob && excused.has(blob))) };
}

/** Unpacks an archive into a temporary folder and verifies it, before `use` sees any of it. */
export async function withArchive<Result>(
  file: string,
  savedHead: Digest | undefined,
  use: (archive: Archive) => Promise<Result>,
): Promise<Result> {
  if (!(await stat(file).catch(refuseFile(file))).isFile())
    throw refusal(file, 'is not a file; name one made by "harness2 export"');
  const folder = await mkdtemp(join(tmpdir(), "harness2-archive-"));
  try {
    return await use(await open(file, folder, savedHead));
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
