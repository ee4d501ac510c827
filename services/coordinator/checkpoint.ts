// A checkpoint is only a cache: one that is missing, damaged, of another version or of another log is passed over.
import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { digestOfBytes } from "../../events/digest.ts";
import type { Head } from "../../events/message.ts";
import { restore } from "../../machines/instance.ts";
import { runMachine } from "../../machines/run.ts";
import { packageVersion } from "../package-path.ts";
import { token } from "../store/names.ts";
import type { State } from "./core/state.ts";

/** Raised when the shape of a state changes, or the way in which events fold into it. */
const CHECKPOINT_VERSION = 1;
const DIGEST_CHARS = 64;

export interface Checkpoint {
  state: State;
  /** The last message that it has folded. */
  last: Head;
}

export function checkpointFile(home: string, run: string): string {
  return join(home, "checkpoints", token(run));
}

function checksumOf(bytes: Uint8Array): string {
  return digestOfBytes([CHECKPOINT_VERSION, packageVersion(), process.version, digestOfBytes(bytes)].join());
}

export async function loadCheckpoint(file: string): Promise<Checkpoint | undefined> {
  const stored = await readFile(file).catch(() => undefined);
  const bytes = stored?.subarray(DIGEST_CHARS);
  if (!bytes || stored?.toString("latin1", 0, DIGEST_CHARS) !== checksumOf(bytes)) return undefined;
  const { run, state, last } = deserialize(bytes);
  return { state: { ...state, record: { ...state.record, run: restore(runMachine, run) } }, last };
}

/** Machines that have been started cannot be stored, so a state that holds any is not saved. */
export async function saveCheckpoint(file: string, { state, last }: Checkpoint): Promise<void> {
  if ([...state.open.values()].some(({ pass, fault }) => pass || fault)) return;
  const { run, ...record } = state.record;
  const { value, context } = run.snapshot;
  const bytes = serialize({ run: { value, context }, state: { ...state, record }, last });
  const draft = `${file}.${randomUUID()}`;
  try {
    // Not recursive: where there is no home, a command that only reads makes none.
    await mkdir(dirname(file), { mode: 0o700 }).catch(() => {});
    await writeFile(draft, [checksumOf(bytes), bytes]);
    await rename(draft, file);
  } catch {
    await rm(draft, { force: true }).catch(() => {});
  }
}
