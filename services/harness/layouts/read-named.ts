// Takes the files that a harness names, then what those name in turn.

import { posix } from "node:path";
import { isWithin } from "../../base/paths.ts";
import { isText, savedText } from "../texts.ts";
import type { Gathering } from "./gathering.ts";
import { isGeminiPath } from "./gemini.ts";
import { isHarnessPath } from "./harness-paths.ts";
import { type Named, namedIn, PROGRAM } from "./named-files.ts";

/** A workspace that is no checkout has these folders for its own use. */
export const OF_THE_WORKSPACE = /^(?:input|output|harness)\//;
/** Folders that by custom hold a project's tooling, and not the code that a task changes. */
const OF_TOOLING = /(?:^|\/)(?:scripts?|hooks|tools|bin|mcp[\w-]*|\.[\w-]+)(?:\/|$)/;
/** A larger file is data or a bundle, and names nothing. */
const MAX_NAMING_BYTES = 1024 * 1024;

/** These describe the project, so a task may change them, and today's could show it its future. */
const OF_THE_PROJECT = /^(?:readme|changelog|changes|history|news|releases?|upgrading|migrat\w+|todo|roadmap)\b/i;

/** Markdown that is imported is the harness's own text, wherever it lies. */
function isInstructions(place: string): boolean {
  return (
    /\.(?:mdc?|markdown)$/i.test(place) && !OF_THE_PROJECT.test(posix.basename(place)) && !OF_THE_WORKSPACE.test(place)
  );
}

/** `found` are files that the agent loads by itself, beside those already taken. */
export function takeNamed(gathering: Gathering, found: string[], inRepository: boolean): void {
  const { tree, origin, taken } = gathering;
  const consider = ([place, naming]: Named, namer: string) => {
    const isOfAgent = isHarnessPath(place, origin.plugins) || (origin.layout === "gemini" && isGeminiPath(place));
    const isOwn = isOfAgent || (naming === "imported" && isInstructions(place));
    if (taken.has(place) || (naming === "mentioned" && !isOwn)) return;
    // Only these are sure to be missed, so only these are reported.
    const isAsked = naming === "imported" || naming === "run";
    if (!(isAsked ? tree.isFile(place) : tree.holds(place))) return;
    const reason = whyLeftOut([place, naming], namer, { isOwn, isIgnored: tree.isIgnored(place), inRepository });
    if (reason && isAsked) tree.leftOut.set(place, reason);
    if (!reason && gathering.take(place) && !isOwn) origin.spares.push(place);
  };
  for (const place of found) consider([place, "imported"], "");
  // The map grows while it is walked, and each file enters it once.
  for (const [place, bytes] of taken) {
    if (bytes.length > MAX_NAMING_BYTES || !isText(bytes)) continue;
    for (const named of namedIn(place, savedText(bytes), [".", ...origin.plugins])) consider(named, place);
  }
}

function whyLeftOut(
  [place, naming]: Named,
  namer: string,
  { isOwn, isIgnored, inRepository }: Record<"isOwn" | "isIgnored" | "inRepository", boolean>,
): string | undefined {
  const isProse = place.endsWith(".md") && (naming === "imported" || isOwn);
  if (isIgnored && !PROGRAM.test(place) && !isProse && !(isOwn && naming === "run")) {
    return "git ignores it, so it may hold secrets";
  }
  if (isOwn) return undefined;
  if (!inRepository) return OF_THE_WORKSPACE.test(place) ? "a solver's workspace has a folder of that name" : undefined;
  // The working tree could show a task its future, so only a hook or a server comes, with its helpers.
  const folder = posix.dirname(namer);
  const isHelper = naming === "needed" && OF_TOOLING.test(folder) && isWithin(place, folder);
  const comes = naming === "imported" ? isIgnored : isHelper || (naming === "run" && isProgram(place));
  return comes ? undefined : "each task's commit has its own";
}

const isProgram = (place: string) => PROGRAM.test(place) || posix.extname(place) === "";
