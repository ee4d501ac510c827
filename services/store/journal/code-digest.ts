import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { packagePath } from "../../base/package-path.ts";

/** Folding a log into a state runs no code but that of these layers. */
const FOLDING = [
  "events",
  "machines",
  "services/base",
  "services/projections",
  "services/decisions",
  "services/store/journal",
];

function digestOfCode(): string {
  // The files that are running, in the source or in dist/. A digest made by the build would miss an edit of either.
  const root = fileURLToPath(new URL("../../..", import.meta.url));
  const extension = extname(import.meta.url);
  const hash = createHash("sha256")
    .update(process.version)
    .update(readFileSync(packagePath("package.json")));
  for (const folder of FOLDING) {
    const names = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" });
    for (const name of names.filter((name) => name.endsWith(extension)).sort())
      hash.update(name).update(readFileSync(join(root, folder, name)));
  }
  // The command line runs a packed copy of them.
  const pack = join(root, "services/cli/packed.cjs");
  if (existsSync(pack)) hash.update(readFileSync(pack));
  return hash.digest("hex");
}

/** Taken on loading, since an upgrade may replace the files under a process that runs for long. */
export const CODE_DIGEST = digestOfCode();
