import { join } from "node:path";
import type { Files } from "../../base/blobs/folder.ts";
import { refusal } from "../../base/refusal.ts";
import { messageOf } from "../../base/user-error.ts";
import { diffHarness } from "../diff.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, skillName, subagentName } from "../surface.ts";
import { filesOf, type Texts, textsOf } from "../texts.ts";
import { withOwnFields, writeTomlSubagent } from "./described-files.ts";
import { hooksIn, writeHookSettings } from "./hook-settings.ts";
import { type Layout, pathInProject } from "./layouts.ts";
import { mergeHarness } from "./merge.ts";
import { PLUGIN, PLUGIN_PATH } from "./opencode-plugin.ts";
import { type Project, readProject } from "./read-project.ts";
import { plain, savedLike } from "./saved-text.ts";
import { scriptPaths } from "./script-paths.ts";
import { joinInstructions, splitInstructions } from "./sections.ts";
import { lstatIfThere } from "./survey.ts";

const ELSEWHERE = "move it aside, or apply to an empty folder and compare";

/** A side is undefined where there is no file. */
export interface Change {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export interface PlannedChanges {
  changes: Change[];
  /** Files that hold something that the run never read. It stays. */
  kept: string[];
  diff: string;
}

/** Works out every byte that applying would write, and writes none. */
export async function planChanges(root: string, layout: Layout, base: Files, adopted: Files): Promise<PlannedChanges> {
  const project = await readProject(root, layout);
  const { texts, kept, conflicts } = mergeHarness(textsOf(base), textsOf(adopted), project.texts);
  const placeOf = (path: string) =>
    project.sources.get(path) ??
    ((ALWAYS_ON_PATHS.includes(path) && project.instructions) || pathInProject(layout, path));
  if (conflicts.length > 0) {
    const places = conflicts.map((path) => join(root, placeOf(path))).join(", ");
    throw refusal(places, `holds text that the run never read, where the adopted harness has its own; ${ELSEWHERE}`);
  }
  const sources = new Map([...texts.keys()].map((path) => [path, placeOf(path)]));
  const changes = new Map<string, Change>();
  for (const path of new Set([...project.texts.keys(), ...texts.keys()])) {
    if (project.texts.get(path) === texts.get(path)) continue;
    const place = placeOf(path);
    const obstacle = [...project.unread].find(([unread]) =>
      `${place}/`.toLowerCase().startsWith(`${unread.toLowerCase()}/`),
    );
    if (obstacle)
      throw refusal(join(root, obstacle[0]), `was not read (${obstacle[1]}) and is in the way; ${ELSEWHERE}`);
    const before = project.saved.get(place);
    try {
      const after = render({ ...project, sources }, texts, path, place);
      if (after !== before) changes.set(place, { path: place, before, after });
      else if (!texts.has(path)) kept.push(path);
    } catch (error) {
      throw refusal(join(root, place), `cannot be written, as ${messageOf(error)}; ${ELSEWHERE}`);
    }
  }
  const needsPlugin = layout.name === "opencode" && changes.has(placeOf(HOOKS_PATH));
  if (needsPlugin && !(await lstatIfThere(join(root, PLUGIN_PATH)))) {
    changes.set(PLUGIN_PATH, { path: PLUGIN_PATH, before: undefined, after: PLUGIN });
  }
  const sorted = [...changes.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
  const side = (key: "before" | "after") =>
    filesOf(
      sorted.flatMap((change): [string, string][] =>
        change[key] === undefined ? [] : [[change.path, plain(change[key])]],
      ),
    );
  const diff = diffHarness(side("before"), side("after"), { before: "a", after: "b" });
  return { changes: sorted, kept: [...new Set(kept.map(placeOf))].sort(), diff };
}

/** The file at `place` once it holds the harness's `path`, or undefined if it goes. */
function render({ layout, saved, sources, unreadParts }: Project, texts: Texts, path: string, place: string) {
  const [inward, outward] = scriptPaths(layout, sources, path);
  const before = saved.get(place) ?? "";
  const text = texts.get(path);
  if (layout.instructions && ALWAYS_ON_PATHS.includes(path)) {
    const joined = joinInstructions(texts);
    const back = splitInstructions(joined);
    if (ALWAYS_ON_PATHS.some((part) => (back.get(part) ?? "") !== (texts.get(part) ?? ""))) {
      throw new Error("the harness's own text holds a harness2 section marker");
    }
    return savedLike(before, joined, inward, outward);
  }
  if (layout.instructions && path === HOOKS_PATH) {
    return savedLike(before, writeHookSettings(plain(before), hooksIn(text), inward, outward));
  }
  if (text === undefined) return unreadParts.get(place)?.length ? before : undefined;
  const name = skillName(path) ?? subagentName(path);
  if (!name) return savedLike(before, text, inward, outward);
  if (layout.tomlSubagents && subagentName(path)) {
    return savedLike(before, writeTomlSubagent(name, outward(text), plain(before)));
  }
  const needed = {
    ...(layout.instructions && !before && { name }),
    ...(layout.name === "opencode" && !before && subagentName(path) && { mode: "subagent" }),
  };
  return savedLike(before, withOwnFields(text, inward(plain(before)), needed), inward, outward);
}
