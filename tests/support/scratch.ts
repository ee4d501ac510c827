import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const folders: string[] = [];

process.on("exit", () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** A new, empty folder that is removed when the test process exits. */
export function scratch(name = "test"): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), `harness2-${name}-`)));
  folders.push(folder);
  return folder;
}
