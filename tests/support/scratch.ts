import { spawnSync } from "node:child_process";
import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders: string[] = [];

// A server that is still stopping may write into a folder meanwhile. That must not fail a test, so nothing here throws.
process.on("exit", () => {
  if (folders.length === 0) return;
  process.stderr.write(process.env.ANNOUNCE_EXIT ?? "");
  spawnSync("sh", ["-c", 'rm -rf "$@" || rm -rf "$@"', "sh", ...folders]);
});

/** A new, empty folder that is removed when the test process exits. */
export function scratch(name = "test"): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `harness2-${name}-`)));
  folders.push(folder);
  return folder;
}
