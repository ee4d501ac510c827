import { type FileHandle, open, readdir } from "node:fs/promises";
import { join } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { z } from "zod";
import type { Step } from "../../../events/trajectory.ts";
import { SAFE_OPEN } from "../../base/disk.ts";
import { ifUnreadable } from "../../base/failures.ts";
import type { Tokens } from "../../base/rates.ts";
import { MAX_PRINTED_BYTES } from "../process/run-process.ts";
import { sumOfTokens } from "./adapter.ts";
import { ThreadReader } from "./codex-steps.ts";

/** Year, month and day. */
const FOLDER_DEPTH = 3;
const MAX_FOLDERS_PER_LEVEL = 16;
const MAX_THREADS = 256;

interface Thread {
  reader: ThreadReader;
  decoder: StringDecoder;
  /** Kept open, so that removing the file hides nothing. */
  file?: FileHandle | undefined;
  readBytes: number;
  halfLine: string;
}

/** Follows the files in which Codex keeps its threads. Its events leave out scripts, subagents and their tokens. */
export class CodexSessions {
  tokens: Tokens | undefined;
  readonly #threads = new Map<string, Thread>();
  #bytesLeft = MAX_PRINTED_BYTES;

  constructor(
    private readonly codexHome: string,
    private readonly mainId: string,
  ) {
    this.#follow(mainId);
  }

  /** A subagent's steps come together, where its answer reaches its parent. */
  async newSteps(id = this.mainId): Promise<Step[]> {
    const thread = this.#threads.get(id);
    if (!thread) return [];
    const steps: Step[][] = [];
    for (const entry of (await this.#newLines(id, thread)).flatMap((line) => thread.reader.read(line))) {
      if ("step" in entry) steps.push([entry.step]);
      else if ("tokens" in entry) this.tokens = sumOfTokens(this.tokens, entry.tokens);
      else {
        this.#follow(entry.subagent);
        if (entry.hasAnswered) steps.push(await this.newSteps(entry.subagent));
      }
    }
    return steps.flat();
  }

  /** Those of subagents that never answered too. Nothing is read after this. */
  async lastSteps(): Promise<Step[]> {
    const steps: Step[][] = [];
    try {
      for (const id of this.#threads.keys()) steps.push(await this.newSteps(id));
    } finally {
      await Promise.all([...this.#threads.values()].map(({ file }) => file?.close()));
    }
    const isCut = this.#bytesLeft === 0 || [...this.#threads.values()].some(({ file }) => !file);
    if (isCut)
      steps.push([{ type: "note", text: "Steps are missing: not all of Codex's session files could be read." }]);
    return steps.flat();
  }

  #follow(id: string): void {
    if (this.#threads.has(id) || this.#threads.size === MAX_THREADS || !z.guid().safeParse(id).success) return;
    const reader = new ThreadReader(id !== this.mainId);
    this.#threads.set(id, { reader, decoder: new StringDecoder(), readBytes: 0, halfLine: "" });
  }

  async #newLines(id: string, thread: Thread): Promise<string[]> {
    thread.file ??= await this.#open(id);
    const found = await thread.file?.stat();
    if (!thread.file || !found?.isFile()) return [];
    const bytes = Buffer.alloc(Math.max(0, Math.min(found.size - thread.readBytes, this.#bytesLeft)));
    const { bytesRead } = await thread.file.read(bytes, 0, bytes.length, thread.readBytes);
    thread.readBytes += bytesRead;
    this.#bytesLeft -= bytesRead;
    const lines = (thread.halfLine + thread.decoder.write(bytes.subarray(0, bytesRead))).split("\n");
    thread.halfLine = lines.pop() ?? "";
    return lines;
  }

  /** The solver can write to its home. So only a file that bears a thread's random id is opened, and never a link. */
  async #open(id: string): Promise<FileHandle | undefined> {
    const list = async (folders: string[]) => {
      const listings = folders.map((folder) => readdir(folder, { withFileTypes: true }).catch(ifUnreadable));
      return (await Promise.all(listings)).flatMap((entries) => entries ?? []);
    };
    let entries = await list([join(this.codexHome, "sessions")]);
    for (let depth = 0; depth < FOLDER_DEPTH; depth++) {
      const folders = entries.filter((entry) => entry.isDirectory()).slice(0, MAX_FOLDERS_PER_LEVEL);
      entries = await list(folders.map(({ parentPath, name }) => join(parentPath, name)));
    }
    const entry = entries.find((one) => one.isFile() && one.name.endsWith(`-${id}.jsonl`));
    return entry && open(join(entry.parentPath, entry.name), SAFE_OPEN).catch(ifUnreadable);
  }
}
