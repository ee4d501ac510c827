import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as after } from "node:timers/promises";
import { logFailure } from "../base/logger.ts";
import { type CallFolders, makeCallFolders } from "./call-folders.ts";

const GATHER_MS = 250;
/** Copies of a `node_modules` can take minutes to remove, and the remover needs nobody to wait for it. */
const REMOVAL_WAIT_MS = 3_000;

/**
 * Removes the folders named on each line, and at the end of its input the one that holds them all, so also after
 * a `kill -9` of the worker. Agents leave read-only folders behind, such as a package cache.
 */
const REMOVER = `remove() { rm -rf -- "$@" || { chmod -R u+rwx -- "$@"; rm -rf -- "$@"; }; }
while read -r names; do (cd "$1" && remove $names); done
remove "$1"`;

export interface AttemptFolders extends CallFolders {
  root: string;
}

/** Lends fresh, private folders. Another process removes them, so that no result waits for that. */
export class FolderLender {
  #open: { parent: string; remover: ChildProcess; ended: Promise<unknown> } | undefined;
  readonly #returned: string[] = [];
  readonly #clearing = new Set<Promise<void>>();
  #gathering: NodeJS.Timeout | undefined;

  async lend<Result>(use: (folders: AttemptFolders) => Promise<Result>): Promise<Result> {
    const root = this.take();
    try {
      return await use({ root, ...makeCallFolders(root) });
    } finally {
      this.giveBack(root);
    }
  }

  /** An empty folder, which stays until it is given back or the lender is closed. */
  take(): string {
    return mkdtempSync(join(this.#parent(), "call-"));
  }

  giveBack(folder: string): void {
    this.#returned.push(basename(folder));
    this.#gathering ??= setTimeout(() => this.#handOver(), GATHER_MS);
  }

  /** For what else is left of a call. No result waits for it, and `close` does. */
  clearUp(work: Promise<void>): void {
    const done = work
      .catch(logFailure("warn", "something of a finished call was left"))
      .then(() => void this.#clearing.delete(done));
    this.#clearing.add(done);
  }

  /** Resolves when all is gone, or is left to the remover. */
  async close(): Promise<void> {
    await Promise.all(this.#clearing);
    this.#handOver();
    this.#open?.remover.stdin?.end();
    await Promise.race([this.#open?.ended, after(REMOVAL_WAIT_MS, undefined, { ref: false })]);
    this.#open?.remover.unref();
  }

  #parent(): string {
    if (this.#open && existsSync(this.#open.parent)) return this.#open.parent;
    // The first time, or a system has cleared out its temporary files under an idle worker.
    this.#open?.remover.stdin?.end();
    const parent = realpathSync(mkdtempSync(join(tmpdir(), "harness2-calls-")));
    const remover = spawn("/bin/sh", ["-c", REMOVER, "sh", parent], {
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
      env: { PATH: process.env.PATH },
    });
    // A folder that cannot be removed must not stop the worker.
    remover.stdin.on("error", logFailure("warn", "finished calls' folders are not being removed", { folder: parent }));
    this.#open = {
      parent,
      remover,
      ended: new Promise((resolve) => remover.on("close", resolve).on("error", resolve)),
    };
    return parent;
  }

  #handOver(): void {
    clearTimeout(this.#gathering);
    this.#gathering = undefined;
    if (this.#returned.length > 0) this.#open?.remover.stdin?.write(`${this.#returned.splice(0).join(" ")}\n`);
  }
}
