import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { z } from "zod";
import { packagePath } from "../../base/package-path.ts";
import { quoted } from "../../base/shell-quoting.ts";
import type { CallFolders } from "../agent.ts";

/** All of our own files that `read-doc` may load: its layer, and the one that it imports from. */
const OWN_FILES = ["package.json", "dist/libraries", "dist/services/documents", "dist/services/base"];
const LIBRARIES = [
  "@exodus/bytes",
  "@ironcalc/wasm",
  "dingbat-to-unicode",
  "fflate",
  "html-encoding-sniffer",
  "htmlparser2",
  "lru-cache",
  "mammoth",
  "numfmt",
  "p-limit",
  "postal-mime",
  "unpdf",
  "zod",
];

const Manifest = z.object({ dependencies: z.record(z.string(), z.string()).default({}) });

/** It lies among the call's files, so that the sandbox shows it read-only. */
export function commandFolder({ files }: CallFolders): string {
  return join(files, ".harness2-commands");
}

/** Puts `read-doc` in the folder that leads the call's PATH. */
export function installReader(folders: CallFolders, node: string): void {
  const script = join(commandFolder(folders), "read-doc");
  if (existsSync(script)) return;
  const words = [node, packagePath("dist/services/documents/read-doc.js")];
  mkdirSync(commandFolder(folders), { recursive: true });
  writeFileSync(script, `#!/bin/sh\nexec ${words.map(quoted).join(" ")} "$@"\n`, { mode: 0o755 });
}

let installation: string[] | undefined;

/** What a sandbox must show for `read-doc` to run. The rest of the installation may lie in the user's project. */
export function readerInstallation(): string[] {
  installation ??= [
    ...OWN_FILES.map((path) => packagePath(path)),
    ...packageFolders(LIBRARIES, packagePath(), new Set()),
  ];
  return installation;
}

function packageFolders(names: string[], importer: string, found: Set<string>): Set<string> {
  // Any package's name gives the same folders, except one that is also a built-in module's, which gives none.
  const searched = createRequire(join(importer, "package.json")).resolve.paths("any/package") ?? [];
  for (const name of names) {
    const folder = searched.map((modules) => join(modules, name)).find((path) => existsSync(path));
    if (!folder || found.has(folder)) continue;
    found.add(folder);
    const { dependencies } = Manifest.parse(JSON.parse(readFileSync(join(folder, "package.json"), "utf8")));
    packageFolders(Object.keys(dependencies), realpathSync(folder), found);
  }
  return found;
}
