import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { isNewScript } from "./new-script.ts";
import { type Entry, MAX_WALKED_ENTRIES, type RequestOf, type User } from "./protocol.ts";
import { offer } from "./streams.ts";
import { unlessItFails } from "./unless.ts";
import { asUser } from "./users.ts";

const { O_RDONLY, O_WRONLY, O_CREAT, O_NONBLOCK, S_IXUSR } = fs.constants;
const OPEN_TO_ALL = 0o777;

/** In the order in which they were made. */
const placed: { path: string; isFolder: boolean }[] = [];

function entryOf(path: string, stats: fs.Stats): Entry {
  const { size, mode, ctimeMs } = stats;
  const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
  return { path, kind, size, executable: (mode & S_IXUSR) !== 0, stamp: `${size} ${mode} ${ctimeMs}` };
}

/** Level by level and by name, with the top first. Only the top may be a link, and only one of root's: another could lead to what its maker may not read. */
function walk({ path: root, depth, skipped }: RequestOf<"walk">): Entry[] {
  const named = fs.lstatSync(root);
  const top = named.uid === 0 ? fs.statSync(root) : named;
  const entries = [entryOf("", top)];
  const folders = top.isDirectory() && depth > 0 ? [{ folder: "", level: 1 }] : [];
  for (const { folder, level } of folders) {
    const list = () => fs.readdirSync(join(root, folder));
    for (const name of (folder ? (unlessItFails(list) ?? []) : list()).sort()) {
      const path = join(folder, name);
      const stats = !skipped.includes(name.toLowerCase()) && unlessItFails(() => fs.lstatSync(join(root, path)));
      if (!stats) continue;
      if (entries.push(entryOf(path, stats)) > MAX_WALKED_ENTRIES)
        throw new Error(`${root} holds more than ${MAX_WALKED_ENTRIES} files and folders`);
      if (stats.isDirectory() && stats.dev === top.dev && level < depth)
        folders.push({ folder: path, level: level + 1 });
    }
  }
  return entries;
}

/** A FIFO must not block the supervisor. */
function openRegular(path: string, flags: number): number {
  const file = fs.openSync(path, flags | O_NONBLOCK);
  const stats = fs.fstatSync(file);
  if (stats.isFile()) return file;
  fs.closeSync(file);
  throw new Error(`${path} is ${stats.isDirectory() ? "a folder" : "not a regular file"}.`);
}

function write({ path, text }: RequestOf<"write">): null {
  fs.mkdirSync(dirname(path), { recursive: true });
  const file = openRegular(path, O_WRONLY | O_CREAT);
  try {
    const { size } = fs.fstatSync(file);
    fs.ftruncateSync(file);
    fs.writeFileSync(file, text);
    if (isNewScript(size, text)) fs.fchmodSync(file, 0o755);
  } finally {
    fs.closeSync(file);
  }
  return null;
}

function makeFolder({ path, isShared }: RequestOf<"makeFolder">): null {
  fs.mkdirSync(path, { recursive: true });
  if (isShared) fs.chmodSync(path, OPEN_TO_ALL);
  return null;
}

/** Gives the paths that were in the way. */
function place(from: string, to: string, user: User): string[] {
  const isFolder = fs.lstatSync(from).isDirectory();
  const there = fs.lstatSync(to, { throwIfNoEntry: false });
  if (there && !(isFolder && there.isDirectory())) return [to];
  if (!there) {
    if (isFolder) fs.mkdirSync(to, { recursive: true });
    else fs.cpSync(from, to, { verbatimSymlinks: true });
    fs.lchownSync(to, user.uid, user.gid);
    placed.push({ path: to, isFolder });
  }
  const names = isFolder ? fs.readdirSync(from).filter((name) => name !== ".git") : [];
  return names.flatMap((name) => place(join(from, name), join(to, name), user));
}

export const files = {
  realpath: ({ path, user }: RequestOf<"realpath">) => asUser(user, () => fs.realpathSync.native(path)),
  walk: (request: RequestOf<"walk">) => asUser(request.user, () => walk(request)),
  write: (request: RequestOf<"write">) => asUser(request.user, () => write(request)),
  place: ({ from, to, user }: RequestOf<"place">) => place(from, to, user),

  read({ path, user }: RequestOf<"read">) {
    const fd = asUser(user, () => openRegular(path, O_RDONLY));
    return { size: fs.fstatSync(fd).size, stream: offer(fs.createReadStream("", { fd })) };
  },

  makeFolder,

  makeLinks({ links }: RequestOf<"makeLinks">): null {
    for (const { path, target } of links) {
      fs.mkdirSync(dirname(path), { recursive: true });
      unlessItFails(() => fs.symlinkSync(target, path));
    }
    return null;
  },

  replace({ from, to }: RequestOf<"replace">): null {
    fs.rmSync(to, { recursive: true, force: true });
    makeFolder({ path: to, isShared: true });
    if (from) fs.cpSync(from, to, { recursive: true });
    return null;
  },

  add({ from, to }: RequestOf<"add">): null {
    makeFolder({ path: to, isShared: false });
    fs.cpSync(from, fs.realpathSync(to), { recursive: true });
    return null;
  },

  /** A folder in which the agent left something of its own stays. */
  unplace(): null {
    for (const { path, isFolder } of placed.splice(0).reverse())
      unlessItFails(() => (isFolder ? fs.rmdirSync(path) : fs.unlinkSync(path)));
    return null;
  },
};
