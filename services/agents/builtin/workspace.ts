import { isUtf8 } from "node:buffer";
import { type FileHandle, realpath, rm } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { expecting, ifUnreadable } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { isWithin } from "../../base/paths.ts";
import { type Disk, type EntryKind, workersDisk } from "./disk.ts";
import { IGNORE_FILE, IgnoredPaths } from "./ignored-paths.ts";
import type { TextSource } from "./pages.ts";

const MAX_WALKED_ENTRIES = 20_000;
export const MAX_SEARCHED_ENTRIES = 200_000;
const MAX_IGNORE_BYTES = 2 ** 20;

export interface WorkspaceEntry {
  /** Relative to the workspace. */
  path: string;
  kind: EntryKind;
  /** Such a folder is not entered. */
  isIgnored?: boolean;
}

interface Walk {
  entries: WorkspaceEntry[];
  complete: boolean;
}

/** For a workspace that is a project, in which a walk passes over what git ignores. */
interface ProjectView {
  /** A walk does not even name these. */
  hides(path: string): boolean;
}

/** The files that a model may touch. Every path is judged after its links are resolved. */
export class Workspace {
  private constructor(
    readonly root: string,
    private readonly writable: string,
    private readonly project: ProjectView | undefined,
    private readonly disk: Disk = workersDisk,
    private readonly readable = ".",
  ) {}

  /** `writable` is the one folder, relative to the workspace, in which files may change. */
  static async open(folder: string, writable: string, project?: ProjectView): Promise<Workspace> {
    return new Workspace(await realpath(folder), writable, project);
  }

  /** In a task's own container the tools reach all that its shell does. */
  static async ofContainer(disk: Disk, folder: string, project?: ProjectView): Promise<Workspace> {
    return new Workspace(await disk.realpath(folder), "/", project, disk, "/");
  }

  async reading<Result>(path: string, use: (file: FileHandle, size: number) => Promise<Result>): Promise<Result> {
    const { file, size } = await this.disk.open(await this.#confine(path, this.readable), path);
    return use(file, size).finally(() => file.close());
  }

  /** For a file that a walk found. */
  async *eachOf<Item>(path: string, use: (source: TextSource) => AsyncIterable<Item>): AsyncIterable<Item> {
    const source = await this.disk.glance(await this.#confine(path, this.readable));
    try {
      yield* use(source);
    } finally {
      await source.close();
    }
  }

  /** Of a file that a walk found. */
  sizeOf(path: string): Promise<number> {
    return this.disk.sizeOf(resolve(this.root, path));
  }

  /** Undefined for anything but a file of UTF-8 text inside the workspace, of at most this size. */
  smallText(path: string, maxBytes: number): Promise<string | undefined> {
    return this.reading(path, async (file, size) => {
      const bytes = size <= maxBytes ? await file.readFile() : undefined;
      return bytes && isUtf8(bytes) && !bytes.includes(0) ? new TextDecoder().decode(bytes) : undefined;
    }).catch(logFailure("debug", "a file of the project is passed over", { path }));
  }

  async write(path: string, content: string): Promise<void> {
    await this.disk.write(await this.#confine(path, this.writable), content, path);
  }

  /** A link is removed itself, and what it points to stays. */
  async remove(path: string): Promise<void> {
    const target = resolve(this.root, path);
    await rm(join(await this.#confine(path, this.writable, dirname(target)), basename(target)), { recursive: true });
  }

  /** A path from the workspace, as it is written and with its links resolved. */
  async spellingsOf(path: string): Promise<string[]> {
    const target = resolve(this.root, path);
    const real = await this.#resolveLinks(target).catch(ifUnreadable);
    return [...new Set([target, real ?? target])].map((each) => relative(this.root, each));
  }

  /** Level by level and by name, so that a limit cuts the deepest entries. Links are listed and not followed. */
  async walk(path: string, limit = this.project ? MAX_SEARCHED_ENTRIES : MAX_WALKED_ENTRIES): Promise<Walk> {
    const start = await this.#confine(path, this.readable);
    const isInside = isWithin(start, this.root);
    const from = isInside ? relative(this.root, start) : start;
    const entries: WorkspaceEntry[] = [];
    const ignored =
      (isInside ? this.project : undefined) &&
      (await IgnoredPaths.above(from, (path) => this.smallText(path, MAX_IGNORE_BYTES)));
    const folders = [{ folder: from, outer: ignored }];
    for (const { folder, outer } of folders) {
      const children = await this.disk.list(resolve(this.root, folder));
      if (!children) return { entries: [{ path: from, kind: "file" }], complete: true };
      const inner = children.some(({ name }) => name === IGNORE_FILE) ? await outer?.within(folder) : outer;
      for (const { name, kind } of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        const path = join(folder, name);
        if (this.project?.hides(path)) continue;
        if (entries.length === limit) return { entries, complete: false };

        const isIgnored = inner?.has(path, kind === "folder");
        entries.push({ path, kind, isIgnored });
        if (kind === "folder" && !isIgnored) folders.push({ folder: path, outer: inner });
      }
    }
    return { entries, complete: true };
  }

  async #confine(path: string, folder: string, target = resolve(this.root, path)): Promise<string> {
    const real = await this.#resolveLinks(target);
    if (isWithin(real, resolve(this.root, folder))) return real;
    if (folder === ".") throw new Error(`${path} is outside the workspace.`);
    throw new Error(`${path} may not be changed: only files inside ${folder}/ may.`);
  }

  /** The part of the path that does not exist yet is kept as it is. */
  async #resolveLinks(path: string): Promise<string> {
    const real = await this.disk.realpath(path).catch(expecting("ENOENT"));
    return real ?? join(await this.#resolveLinks(dirname(path)), basename(path));
  }
}
