import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { parseOrRefuse, text } from "../../base/parsing/fields.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { parseJson, placeIn } from "../json-file.ts";

export const RECORD_NAME = ".harness2-download.json";
const MAX_RECORD_BYTES = 64 * 1024;

/** The method's original code writes a file of the same name, with the revision alone. */
const DownloadRecord = z.object(
  { bench: text.optional(), from: text.optional(), asked: text.optional(), revision: text },
  "must be a JSON object",
);

/** What `setup` noted in this folder, if it fetched it. */
export function readDownloadRecord(directory: string): z.output<typeof DownloadRecord> | undefined {
  const file = join(directory, RECORD_NAME);
  if (!existsSync(file)) return undefined;
  return parseOrRefuse(DownloadRecord, parseJson(file, textOfFile(file, MAX_RECORD_BYTES)), placeIn(file));
}
