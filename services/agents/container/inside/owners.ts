// The call's folders are the worker's. While a task's user works in them they are that user's, and then the worker gets
// them back, with all that is new: it could otherwise neither read nor remove that.
import { lchownSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { User } from "./protocol.ts";
import { unlessItFails } from "./unless.ts";

type Owner = Pick<User, "uid" | "gid">;

const FOLDERS = process.argv.slice(2);
export const FOLDERS_OWNER: Owner = statSync(FOLDERS[0] ?? "/");

let isLent = false;

/** Follows no link, and passes over what is mounted read-only. */
function handOver(path: string, isFolder: boolean, owner: Owner): void {
  unlessItFails(() => {
    lchownSync(path, owner.uid, owner.gid);
    for (const entry of isFolder ? readdirSync(path, { withFileTypes: true }) : [])
      handOver(join(path, entry.name), entry.isDirectory(), owner);
  });
}

export function lendFolders(user: User): void {
  if (isLent || user.uid === FOLDERS_OWNER.uid) return;
  isLent = true;
  for (const folder of FOLDERS) handOver(folder, true, user);
}

export function giveFoldersBack(): void {
  if (isLent) for (const folder of FOLDERS) handOver(folder, true, FOLDERS_OWNER);
  isLent = false;
}
