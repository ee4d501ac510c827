import { constants } from "node:fs";
import { type FileHandle, mkdir, open, readdir, realpath, rm, stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";

/** With these, a link at the end of a path is refused and a FIFO cannot block. */
const SAFE_OPEN = constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MAX_WALKED_ENTRIES = 20_000;

export interface WorkspaceEntry {
  /** Relative to the workspace. */
  path: string;
  kind: "file" | "folder" | "other";
}

/** The files that a model may touch. Every path is judged after its links are resolved. */
export class Workspace {
  private constructor(
    readonly root: string,
    private readonly writable: string,
  ) {}

  /** `writable` is the one folder, relative to the workspace, in which files may change. */
  static async open(folder: string, writable: string): Promise<Workspace> {
    return new Workspace(await realpath(folder), writable);
  }

  async reading<Result>(path: string, use: (file: FileHandle, size: number) => Promise<Result>): Promise<Result> {
    return withFile(path, await this.#confine(path, "."), constants.O_RDONLY, use);
  }

  async write(path: string, content: string): Promise<void> {
    const target = await this.#confine(path, this.writable);
    await mkdir(dirname(target), { recursive: true });
    await withFile(path, target, constants.O_WRONLY | constants.O_CREAT, async (file) => {
      await file.truncate();
      await file.writeFile(content);
      if (content.startsWith("#!")) await file.chmod(0o755);
    });
  }

  /** A link is removed itself, and what it points to stays. */
  async remove(path: string): Promise<void> {
    const target = resolve(this.root, path);
    await rm(join(await this.#confine(path, this.writable, dirname(target)), basename(target)), { recursive: true });
  }

  /** Level by level and by name, so that a limit cuts the deepest entries. Links are listed and not followed. */
  async walk(path: string): Promise<{ entries: WorkspaceEntry[]; complete: boolean }> {
    const start = await this.#confine(path, ".");
    const from = relative(this.root, start);
    if (!(await stat(start)).isDirectory()) return { entries: [{ path: from, kind: "file" }], complete: true };
    const entries: WorkspaceEntry[] = [];
    const folders = [from];
    for (const folder of folders) {
      const children = await readdir(join(this.root, folder), { withFileTypes: true });
      for (const child of children.sort((a, b) => (a.name < b.name ? -1 : 1))) {
        if (entries.length === MAX_WALKED_ENTRIES) return { entries, complete: false };
        const kind = child.isDirectory() ? "folder" : child.isFile() ? "file" : "other";
        entries.push({ path: join(folder, child.name), kind });
        if (kind === "folder") folders.push(join(folder, child.name));
      }
    }
    return { entries, complete: true };
  }

  async #confine(path: string, folder: string, target = resolve(this.root, path)): Promise<string> {
    const real = await resolveLinks(target);
    if (`${real}${sep}`.startsWith(`${resolve(this.root, folder)}${sep}`)) return real;
    if (folder === ".") throw new Error(`${path} is outside the workspace.`);
    throw new Error(`${path} may not be changed: only files inside ${folder}/ may.`);
  }
}

/** The part of the path that does not exist yet is kept as it is. */
async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    return join(await resolveLinks(dirname(path)), basename(path));
  }
}

async function withFile<Result>(
  path: string,
  target: string,
  flags: number,
  use: (file: FileHandle, size: number) => Promise<Result>,
): Promise<Result> {
  const file = await open(target, flags | SAFE_OPEN);
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
    return await use(file, stats.size);
  } finally {
    await file.close();
  }
}
