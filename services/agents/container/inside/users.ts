import { existsSync, readFileSync } from "node:fs";
import { FOLDERS_OWNER } from "./owners.ts";
import type { RequestOf, User } from "./protocol.ts";

/** The fields of the row with this name or number. */
function rowOf(table: string, key: string): string[] | undefined {
  const rows = existsSync(table) ? readFileSync(table, "utf8").split("\n") : [];
  return rows.map((row) => row.split(":")).find(([name, , number]) => name === key || number === key);
}

function numberOf(table: string, key: string): number {
  const number = rowOf(table, key)?.[2] ?? (key === "root" ? "0" : key);
  if (!/^\d+$/.test(number)) throw new Error(`the image's ${table} has no "${key}"`);
  return Number(number);
}

export function findUser({ name = `${FOLDERS_OWNER.uid}:${FOLDERS_OWNER.gid}` }: RequestOf<"findUser">): User {
  const [account = "", group] = name.split(":");
  const uid = numberOf("/etc/passwd", account);
  const [, , , ownGroup = "0", , home = uid === 0 ? "/root" : "/"] = rowOf("/etc/passwd", String(uid)) ?? [];
  return { uid, gid: numberOf("/etc/group", group ?? ownGroup), home };
}

/** The rights are the whole process's, so `act` must not wait. */
export function asUser<Result>(user: User | undefined, act: () => Result): Result {
  if (!user || user.uid === 0) return act();
  process.setgroups?.([]);
  process.setegid?.(user.gid);
  process.seteuid?.(user.uid);
  try {
    return act();
  } finally {
    process.seteuid?.(0);
    process.setegid?.(0);
  }
}
