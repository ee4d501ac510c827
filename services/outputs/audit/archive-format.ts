import { z } from "zod";
import { Digest } from "../../../events/digest.ts";
import { FORMAT_VERSION } from "../../../events/message.ts";

export const MAX_ARCHIVE_BYTES = 256 * 1024 ** 3;
export const MAX_ARCHIVE_ENTRIES = 10_000_000;
export const MAX_MANIFEST_BYTES = 16 * 1024 ** 2;
/** The most that a NATS server can be set to take. */
export const MAX_MESSAGE_BYTES = 64 * 1024 ** 2;

export const MANIFEST = "manifest.json";
/** Each is the stored bytes of its messages in order, as MessagePack `bin` values. */
export const LOGS = { log: "log.msgpack", grades: "grades.msgpack" } as const;
export const SHELVES = ["blobs", "grading"] as const;

/** An archive holds these names and no other, so none can lead outside it. */
export const FILE_NAME = /^(\.\/)?(manifest\.json|(log|grades)\.msgpack|(blobs|grading)\/[0-9a-f]{64})$/;
export const FOLDER_NAME = /^(\.\/?|(\.\/)?(blobs|grading)\/?)$/;

export const ArchiveManifest = z.object({
  format: z.literal([1, FORMAT_VERSION], { error: "is another format; upgrade harness2" }),
  run: z.string(),
  head: Digest,
  /** The SHA-256 of grades.msgpack, whose tail the log may not have sealed yet. */
  grades: Digest,
  /** Blobs that the run had already lost. Resume redoes the work that needs one. */
  lost: z.array(Digest),
});
export type ArchiveManifest = z.infer<typeof ArchiveManifest>;
