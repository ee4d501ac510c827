import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import type { CallFolders } from "../agents/agent.ts";
import { rest } from "../signals.ts";

const GATHER_MS = 500;
const MAX_REMOVED_AT_ONCE = 500;
/** Agents leave read-only folders behind, such as a package cache. */
const REMOVE = 'rm -rf -- "$@" || { chmod -R u+rwx -- "$@"; rm -rf -- "$@"; }';

export interface AttemptFolders extends CallFolders {
  root: string;
}

/** Lends fresh, private folders. Another process removes them, many at a time, so that no result waits for that. */
export class FolderLender {
  readonly #returned: string[] = [];
  readonly #closing = new AbortController();
  #removing: Promise<void> | undefined;

  async lend<Result>(use: (folders: AttemptFolders) => Promise<Result>): Promise<Result> {
    const root = realpathSync.native(mkdtempSync(join(tmpdir(), "harness2-call-")));
    const within = (name: keyof CallFolders) => join(root, name);
    const folders = {
      workspace: within("workspace"),
      home: within("home"),
      tmp: within("tmp"),
      files: within("files"),
    };
    try {
      for (const folder of Object.values(folders)) mkdirSync(folder);
      return await use({ root, ...folders });
    } finally {
      this.#returned.push(root);
      this.#removing ??= this.#remove();
    }
  }

  /** Resolves when all that was returned is gone. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.#removing;
  }

  async #remove(): Promise<void> {
    while (this.#returned.length > 0) {
      await rest(GATHER_MS, this.#closing.signal);
      // A folder that cannot be removed must not stop the worker.
      await promisify(execFile)("/bin/sh", ["-c", REMOVE, "sh", ...this.#returned.splice(0, MAX_REMOVED_AT_ONCE)], {
        env: { PATH: process.env.PATH },
      }).catch(() => {});
    }
    this.#removing = undefined;
  }
}
