// A project's instruction files and rules, each with the files that it is for.
import { posix } from "node:path";
import { z } from "zod";
import type { Files } from "../../base/blobs/folder.ts";
import { readFrontMatter } from "../front-matter.ts";
import { AGENT_LAYOUTS } from "../layouts/layouts.ts";
import { placeOf } from "../layouts/places.ts";
import { geminiInstructions, openCodeInstructions, withoutBraces } from "../layouts/settings-files.ts";
import type { Origin } from "../origin.ts";
import { textAt } from "../texts.ts";
import type { Guidance } from "./loaded-harness.ts";
import { CODEX_SETTINGS, settingsOf } from "./settings-files.ts";

const RULE = /^(?:(.+)\/)?\.claude\/rules\/.+\.md$/;
const LOCAL_INSTRUCTIONS = "CLAUDE.local.md";
/** A comma inside braces does not end a pattern. The look ahead is bounded, or a long list would take quadratic time. */
const Patterns = z.array(z.string()).or(z.string().transform((text) => text.split(/,(?![^{]{0,1000}\})/)));

/** The folder's name is taken as it is, though it may hold a pattern's marks, as `app/[id]` does. */
export function scopeOf(folder: string, pattern = "**"): string {
  const below = pattern.includes("/") || pattern === "**" ? pattern : `**/${pattern}`;
  return folder === "." ? pattern : posix.join("/", folder.replace(/[\\*?[\]]/g, "\\$&"), below);
}

export function projectGuidance(project: Files, origin: Origin): Guidance[] {
  const paths = [...project.keys()].sort();
  const text = (path: string) => textAt(project, path);
  if (origin.layout === "gemini") {
    const main = project.has(placeOf(origin, "system.md"))
      ? [{ place: placeOf(origin, "system.md"), folder: "." }]
      : [];
    return [...main, ...geminiInstructions({ text }, paths)].map(({ place, folder }) => {
      return { path: place, text: text(place), scope: folder === "." ? undefined : [scopeOf(folder)] };
    });
  }
  const atTop = [
    placeOf(origin, "system.md"),
    ...(origin.layout === "claude-code" ? ["CLAUDE.md", ".claude/CLAUDE.md", LOCAL_INSTRUCTIONS] : []),
    ...(origin.layout === "opencode" ? openCodeInstructions({ text }, paths) : []),
  ].filter((path) => project.has(path));
  const forDevelopers = settingsOf(project, [CODEX_SETTINGS], "developer_instructions", z.string());
  return [
    ...forDevelopers.map(({ source, value }) => ({ path: source, text: value })),
    ...atTop.map((path) => ({ path, text: text(path) })),
    ...nestedInstructions(paths, origin).map((path) => ({
      path,
      text: text(path),
      scope: [scopeOf(posix.dirname(path))],
    })),
    ...(origin.layout === "claude-code" ? paths.filter((path) => RULE.test(path)) : []).map((path) =>
      rule(path, text(path)),
    ),
  ];
}

/** Of each folder below the top, the one that its agent prefers, and the user's own beside it. */
function nestedInstructions(paths: string[], { layout }: Origin): string[] {
  const known = AGENT_LAYOUTS[layout].nestedInstructions;
  const names = (layout === "codex" ? known.toReversed() : known).filter((name) => name !== LOCAL_INSTRUCTIONS);
  const present = new Set(paths);
  return paths.filter((path) => {
    const [folder, name] = [posix.dirname(path), posix.basename(path)];
    if (folder === "." || path === ".claude/CLAUDE.md" || !known.includes(name)) return false;
    return name === LOCAL_INSTRUCTIONS || name === names.find((each) => present.has(`${folder}/${each}`));
  });
}

function rule(path: string, text: string): Guidance {
  const { fields, body } = readFrontMatter(text);
  const folder = RULE.exec(path)?.[1] ?? ".";
  const patterns = (Patterns.safeParse(fields.paths).data ?? [])
    .flatMap(withoutBraces)
    .flatMap(withoutBraces)
    .map((pattern) => pattern.trim().replace(/^\.\//, "/"))
    .filter(Boolean);
  if (patterns.length > 0) return { path, text: body, scope: patterns.map((pattern) => scopeOf(folder, pattern)) };
  return { path, text: body, scope: folder === "." ? undefined : [scopeOf(folder)] };
}
