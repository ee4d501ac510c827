import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { jsonIn } from "../../base/failures.ts";
import { textOfFile } from "../../base/parsing/text-file.ts";
import { refusal } from "../../base/refusal.ts";
import { quoted } from "../../base/shell-quoting.ts";
import { ACCESS_ROLES } from "./permissions.ts";
import { writePrivateFile } from "./private-file.ts";
import { passwordOf } from "./server-access.ts";

const MAX_CREDENTIALS_BYTES = 4 * 1024 * 1024;
const GROUP_AND_OTHERS = 0o077;

const RoleCredentials = z.object({
  /** As `--nats` takes it. */
  address: z.string(),
  user: z.string(),
  password: z.string(),
  ca: z.string().optional(),
});

export type Credentials = Partial<z.infer<typeof RoleCredentials>> & { creds?: string; seed?: string };

/** Writes `<role>.json` for each role, and returns their paths. */
export function writeCredentials(folder: string, secret: string, address: string, ca: string | undefined): string[] {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return ACCESS_ROLES.map((user) => {
    const path = join(folder, `${user}.json`);
    writePrivateFile(path, `${JSON.stringify({ address, user, password: passwordOf(secret, user), ca }, null, 2)}\n`);
    return path;
  });
}

/** A role's JSON file, a NATS .creds file or an nkey seed. */
export async function readCredentials(path: string): Promise<Credentials> {
  const text = textOfFile(path, MAX_CREDENTIALS_BYTES);
  if (statSync(path).mode & GROUP_AND_OTHERS) {
    throw refusal(path, `is open to other users of this machine; run chmod 600 ${quoted(path)}`);
  }
  if (text.includes("BEGIN NATS USER JWT")) return { creds: `${text}\n` };
  const seed = /^[^\S\n]*(SU[A-Z2-7]{56})[^\S\n]*$/m.exec(text)?.[1];
  if (seed) return { seed };
  const role = RoleCredentials.safeParse(jsonIn(text)).data;
  if (role) return role;
  // A parser's own message would quote the file.
  throw refusal(path, "holds no credentials; name a role's JSON file, a NATS .creds file or a user's nkey seed");
}
