// A harness as the files of a project. A solver's workspace and `apply` both get it from here.

import { posix } from "node:path";
import { type Files, hasShebang } from "../../base/blobs/folder.ts";
import { tryParse } from "../../base/failures.ts";
import { messageOf } from "../../base/user-error.ts";
import { readFrontMatter } from "../front-matter.ts";
import { hooksIn } from "../hooks.ts";
import { type Origin, originOf } from "../origin.ts";
import { briefly } from "../problems.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, ORIGIN_PATH, PROJECT_FOLDER, subagentName } from "../surface.ts";
import { isText, savedText } from "../texts.ts";
import { readTomlSubagent, writeTomlSubagent } from "./described-files.ts";
import { matcherFor, whyNoGeminiSubagent } from "./gemini.ts";
import { mapHooks, readHookSettings, takesHooks, writeHookSettings } from "./hook-settings.ts";
import { PLUGIN, PLUGIN_PATH } from "./opencode-plugin.ts";
import { placeOf } from "./places.ts";
import { joinInstructions } from "./sections.ts";

export interface PlacedFile {
  bytes: Uint8Array;
  executable: boolean;
  /** An ordinary project file that the harness names. It is written only where the workspace has none. */
  isSpare: boolean;
}

/** By place in the project, each with the path in the harness that it comes from. */
export type LaidOut = Map<string, PlacedFile & { from: string }>;

/** Where an improver is told that the solver finds a harness's file. */
const HARNESS_PATH = /(?<![\p{L}\p{N}_.\\~-])(?<![\p{L}\p{N}_.-]\/)harness\/([\p{L}\p{N}_./-]*[\p{L}\p{N}_])/gu;
const AFTER_THE_TOP =
  /(?<=\$\{?(?:CLAUDE|GEMINI)_PROJECT_DIR\}?"?\/|(?<![\w.])\.\/)harness\/([\p{L}\p{N}_./-]*[\p{L}\p{N}_])/gu;

/** Claude Code starts a hook in whatever folder its shell has gone to. */
const BARE_PATH = /(?<=^|\s)(?:\.\/)?(?=harness\/(?:scripts|skills|project)\/)/g;
const FROM_THE_TOP = '"$$CLAUDE_PROJECT_DIR"/';

export function layOut(harness: Files, origin: Origin): LaidOut {
  const laid: LaidOut = new Map();
  const spares = new Set(origin.spares);
  const put = (from: string, bytes: Uint8Array, place = placeOf(origin, from)) => {
    const executable = Object.hasOwn(origin.executable, place) ? !!origin.executable[place] : hasShebang(bytes);
    laid.set(place, { from, bytes, executable, isSpare: spares.has(place) });
  };
  const placed = (text: string) => withPlacedPaths(text, harness, origin);
  const textAt = (path: string) => placed(savedText(harness.get(path)));
  const carriedAt = (path: string) => savedText(harness.get(PROJECT_FOLDER + placeOf(origin, path)));

  for (const [path, bytes] of harness) {
    if ([...ALWAYS_ON_PATHS, HOOKS_PATH, ORIGIN_PATH].includes(path)) continue;
    const subagent = origin.layout === "codex" && subagentName(path);
    if (subagent) put(path, Buffer.from(writeTomlSubagent(subagent, textAt(path), carriedAt(path))));
    else if (origin.layout === "codex" && isCarriedSubagent(path, bytes)) continue;
    else put(path, isText(bytes) && !spares.has(placeOf(origin, path)) ? Buffer.from(textAt(path)) : bytes);
  }
  if (ALWAYS_ON_PATHS.some((path) => harness.has(path))) {
    const texts = new Map(ALWAYS_ON_PATHS.map((path) => [path, textAt(path)]));
    put("system.md", Buffer.from(joinInstructions(texts, origin.marked)));
  }
  const hooks = hooksIn(savedText(harness.get(HOOKS_PATH)));
  const [settings, settingsPlace] = [carriedAt(HOOKS_PATH), placeOf(origin, HOOKS_PATH)];
  const own = readHookSettings(settings, settingsPlace);
  const commands = mapHooks((event) =>
    hooks[event].map((given) => {
      const isForGemini = origin.layout === "gemini" && !own[event].some(({ matcher }) => matcher === given.matcher);
      const hook = isForGemini ? { ...given, matcher: matcherFor("gemini", given.matcher) } : given;
      if (own[event].some(({ command }) => command === hook.command)) return hook;
      const anchored = origin.layout === "claude-code" ? hook.command.replace(BARE_PATH, FROM_THE_TOP) : hook.command;
      return { ...hook, command: placed(anchored) };
    }),
  );
  const written = takesHooks(settings, settingsPlace) && writeHookSettings(settings, commands, settingsPlace);
  if (written) put(HOOKS_PATH, Buffer.from(written));
  if (written && origin.layout === "opencode" && !laid.has(PLUGIN_PATH)) {
    put(PROJECT_FOLDER + PLUGIN_PATH, Buffer.from(PLUGIN));
  }
  for (const [link, target] of Object.entries(origin.links)) {
    const file = laid.get(target);
    if (file && !laid.has(link)) put(file.from, file.bytes, link);
  }
  return laid;
}

/** For a layout that belongs to no agent, in which every file keeps its bytes. */
export function layOutPortable(harness: Files, placeFor: (path: string) => string): LaidOut {
  return new Map(
    [...harness].map(([from, bytes]) => [
      placeFor(from),
      { from, bytes, executable: hasShebang(bytes), isSpare: false },
    ]),
  );
}

/** Why an edit could not be put into its project. */
export function placementProblems(harness: Files): string[] {
  const origin = originOf(harness);
  if (!origin) return [];
  const settings = placeOf(origin, HOOKS_PATH);
  if (harness.has(HOOKS_PATH) && !takesHooks(savedText(harness.get(PROJECT_FOLDER + settings)), settings)) {
    return [`${HOOKS_PATH}: the agent cannot read ${settings}, where hooks go; remove ${HOOKS_PATH}`];
  }
  const refused = [...harness].flatMap(([path, bytes]) => {
    if (origin.layout !== "gemini" || !subagentName(path)) return [];
    const place = placeOf(origin, path);
    const reason = whyNoGeminiSubagent(posix.dirname(place), place, readFrontMatter(savedText(bytes)).fields);
    return reason ? `${briefly(path)}: ${reason}; mend its front matter` : [];
  });
  if (refused.length > 0) return refused;
  const { error } = tryParse(() => layOut(harness, origin));
  return error ? [`subagents/: one cannot be written back, as ${messageOf(error)}; leave it as it was`] : [];
}

/** Such a file is written from its Markdown, and goes when that does. */
function isCarriedSubagent(path: string, bytes: Uint8Array): boolean {
  return /^project\/\.codex\/agents\/.*\.toml$/.test(path) && readTomlSubagent(savedText(bytes)) !== undefined;
}

/** `harness/skills/tax/sum.py` becomes that file's place, if the harness has such a file or folder. */
function withPlacedPaths(text: string, harness: Files, origin: Origin): string {
  if (!text.includes("harness/")) return text;
  const placed = (whole: string, path: string) => {
    const isFolder = /^skills\/./.test(path) && [...harness.keys()].some((file) => file.startsWith(`${path}/`));
    return isFolder || (harness.has(path) && path.includes("/")) ? placeOf(origin, path) : whole;
  };
  return text.replace(HARNESS_PATH, placed).replace(AFTER_THE_TOP, placed);
}
