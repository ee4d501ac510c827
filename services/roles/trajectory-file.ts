import { appendFile } from "node:fs/promises";
import type { Digest } from "../../events/digest.ts";
import { type Step, withTexts } from "../../events/trajectory.ts";
import type { BlobWriter } from "../base/blobs/blobs.ts";

/** Steps wait in memory until there are this many characters of them. */
const BUFFER_CHARS = 64 * 1024;

/** An attempt's steps as JSON lines. A long trajectory goes through a file, so that memory does not grow with it. */
export class TrajectoryFile {
  readonly #path: string;
  readonly #clean: (text: string) => string;
  readonly #onStep: ((step: Step) => void) | undefined;
  #buffer = "";
  #written: Promise<void> | undefined;

  constructor(path: string, clean: (text: string) => string, onStep?: (step: Step) => void) {
    this.#path = path;
    this.#clean = clean;
    this.#onStep = onStep;
  }

  get isEmpty(): boolean {
    return this.#buffer === "" && !this.#written;
  }

  async record(step: Step): Promise<void> {
    const cleaned = withTexts(step, this.#clean);
    if (step.type !== "output") this.#onStep?.(cleaned);
    this.#buffer += `${JSON.stringify(cleaned)}\n`;
    if (this.#buffer.length >= BUFFER_CHARS) await this.#flush();
  }

  /** Null when nothing was recorded. */
  async store(blobs: BlobWriter): Promise<Digest | null> {
    if (this.isEmpty) return null;
    if (!this.#written) return blobs.put(Buffer.from(this.#buffer));
    await this.#flush();
    return (await blobs.putFile(this.#path)).digest;
  }

  #flush(): Promise<void> {
    const text = this.#buffer;
    this.#buffer = "";
    this.#written = Promise.resolve(this.#written).then(() => appendFile(this.#path, text));
    return this.#written;
  }
}
