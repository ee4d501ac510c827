import { randomUUID } from "node:crypto";
import { createReadStream, existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Verification, Verifier } from "../../../../events/container.ts";
import type { Digest } from "../../../../events/digest.ts";
import { Excerpt } from "../../../agents/process/excerpt.ts";
import { type Blobs, putValue } from "../../../base/blobs/blobs.ts";
import { messageOf } from "../../../base/user-error.ts";
import { oneLine } from "../../../base/wording.ts";
import { isStoreTrouble } from "../../../store/errors.ts";
import { collectOutput } from "../deliverables.ts";
import { runScript } from "./script.ts";
import { type Findings, type Inspection, PRINTED_FILE, VERIFIERS_FOLDER } from "./verifier.ts";

const PRINTED = { headChars: 2_000, tailChars: 6_000 };

const KINDS: Record<Verifier["kind"], (inspection: Inspection) => Promise<Findings>> = { script: runScript };

async function findingsOf(inspection: Inspection): Promise<Findings> {
  try {
    await inspection.sandbox.container.link.ask("replace", { to: VERIFIERS_FOLDER });
    return await KINDS[inspection.verifier.kind](inspection);
  } catch (error) {
    if (isStoreTrouble(error)) throw error;
    return { problem: `the verifier could not run: ${oneLine(messageOf(error))}` };
  }
}

async function printedIn(folder: string): Promise<string> {
  const [printed, file] = [new Excerpt(PRINTED), join(folder, PRINTED_FILE)];
  if (existsSync(file)) for await (const text of createReadStream(file, "utf8")) printed.add(text);
  return printed.text;
}

/** Runs the verifier, and stores all that it found with the grading material. */
export async function verify(inspection: Inspection, grading: Blobs): Promise<Digest> {
  const { folder, site } = inspection;
  mkdirSync(folder);
  const findings = await findingsOf(inspection);
  site.signal.throwIfAborted();
  const { output: files } = await collectOutput(grading, folder);
  const verification: Verification = {
    rewards: {},
    ...findings,
    printed: await printedIn(folder),
    files,
    salt: randomUUID(),
  };
  return putValue(grading, verification);
}
