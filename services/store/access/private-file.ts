import { renameSync, rmSync, writeFileSync } from "node:fs";

/** Replaces a file whole with one that only its owner can read, whatever the old one allowed. */
export function writePrivateFile(path: string, text: string): void {
  const draft = `${path}.draft`;
  rmSync(draft, { force: true });
  writeFileSync(draft, text, { mode: 0o600, flag: "wx", flush: true });
  renameSync(draft, path);
}
