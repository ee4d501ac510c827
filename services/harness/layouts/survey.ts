import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { lstat, readdir, readFile, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { ifMissing } from "../../base/failures.ts";
import { refusal, refuseFile } from "../../base/refusal.ts";
import { MAX_FILE_BYTES } from "../limits.ts";
import { JUNK } from "../read-folder.ts";
import { canonicalPath, isSurfaceFile, isSurfaceFolder } from "../surface.ts";
import { type Layout, MARKS, pathInHarness } from "./layouts.ts";

const MAX_ENTRIES_VISITED = 5_000;
const FOR_AGENTS = [...MARKS.flatMap(([, marks]) => marks), "claude.local.md", "agents.override.md", ".mcp.json"];
const NO_COMPONENT = "not a harness component";

/** A project's files, each by its path in the project. */
export interface Survey {
  /** Exactly as saved, with any byte-order mark. */
  saved: Map<string, string>;
  /** The files that were not read, each with the reason. */
  unread: Map<string, string>;
  /** The file that holds the instructions, if there is one. */
  instructions?: string;
}

/** Opens only the layout's own places, so the rest of a project may be of any size. */
export async function surveyProject(root: string, layout: Layout): Promise<Survey> {
  const survey: Survey = { saved: new Map(), unread: new Map() };
  const places = layout.places.map(([, place]) => place.toLowerCase());
  let entriesLeft = MAX_ENTRIES_VISITED;

  async function read(path: string): Promise<string | undefined> {
    const entry = await lstat(join(root, path));
    if (!entry.isFile()) return entry.isSymbolicLink() ? "a link" : "not a regular file";
    if (entry.size > MAX_FILE_BYTES) return `over ${MAX_FILE_BYTES} bytes; shorten it`;
    const bytes = await readFile(join(root, path));
    if (!isUtf8(bytes) || bytes.includes(0)) return "not UTF-8 text; save it as UTF-8";
    survey.saved.set(path, bytes.toString());
    return undefined;
  }

  /** Projects often keep one text for two agents, by a link or by a file that only imports the other. */
  async function readInstructions(name: string): Promise<void> {
    const place = join(root, name);
    let path = relative(await realpath(root), await realpath(place).catch(refuseFile(place)));
    if (path.startsWith("../")) throw refusal(place, "is a link that leaves the project; put a real copy in its place");
    let problem = await read(path).catch(refuseFile(place));
    if (/^@(\.\/)?AGENTS\.md$/.test(survey.saved.get(path)?.trim() ?? "") && existsSync(join(root, "AGENTS.md"))) {
      path = "AGENTS.md";
      problem = await read(path).catch(refuseFile(place));
    }
    if (problem) throw refusal(join(root, path), `is ${problem}`);
    survey.instructions = path;
  }

  async function visit(folder: string): Promise<void> {
    const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(refuseFile(join(root, folder)));
    if (folder) entriesLeft -= entries.length;
    if (entriesLeft < 0) throw refusal(join(root, folder), "holds too many entries for a harness; move some away");
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = folder + entry.name;
      const lower = path.toLowerCase();
      if (JUNK.test(entry.name)) continue;
      const inside = canonicalPath(pathInHarness(layout, path) ?? "");
      const leadsOn = places.some((place) => place.startsWith(`${lower}/`)) || layout.folders.includes(lower);
      if (lower === layout.instructions?.toLowerCase() && !survey.instructions) await readInstructions(path);
      else if (entry.isDirectory() && (leadsOn || isSurfaceFolder(inside))) await visit(`${path}/`);
      else if (isSurfaceFile(inside)) {
        const problem = await read(path).catch(refuseFile(join(root, path)));
        if (problem) survey.unread.set(path, problem);
      } else if (folder || leadsOn || !layout.instructions || FOR_AGENTS.includes(lower)) {
        const misnamed = /^(skills|subagents|scripts)\/[^/.]*[^a-z0-9_/.-][^/]*$/.test(inside);
        const reason = misnamed ? "rename it with lower-case letters, digits, - and _" : NO_COMPONENT;
        survey.unread.set(path, entry.isSymbolicLink() ? "a link" : reason);
      }
    }
  }

  if (existsSync(root)) await visit("");
  if (survey.instructions) survey.unread.delete(survey.instructions);
  return survey;
}

export function lstatIfThere(path: string) {
  return lstat(path).catch(ifMissing).catch(refuseFile(path));
}
