// Carries what a run changed in a file over to the project's copy, where that is not what the run started from.
import { isDeepStrictEqual } from "node:util";
import { applyPatch, reversePatch, type StructuredPatch, structuredPatch } from "diff";
import { withCarriedFields } from "../carried.ts";
import type { Hook } from "../hooks.ts";
import { MAX_LINE_EDITS, plain, savedLike, withFinalBreak } from "../saved-text.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, skillName, subagentName } from "../surface.ts";
import { isText, sameBytes, savedText } from "../texts.ts";
import { readTomlSubagent, writeTomlSubagent } from "./described-files.ts";
import { mapHooks, readHookSettings, writeHookSettings } from "./hook-settings.ts";

/** A file in the base harness, in the adopted one and in the project. */
interface Saved {
  was: Uint8Array | undefined;
  wanted: Uint8Array | undefined;
  is: Uint8Array | undefined;
}

interface Versions {
  was: string | undefined;
  wanted: string;
  is: string;
}

/** Release 1 stored a script's path without what stood before it. */
const bare = (line: string) =>
  line.includes("/") ? line.replace(/"?\$\{?CLAUDE_PROJECT_DIR\}?"?\/|(?<![\w.])\.\/|"/g, "") : line;

/** Spells each of the base's lines as the project does. A line that the run itself has is no spelling of another. */
function speller(base: string[], adopted: string[], project: string[]): (line: string) => string {
  const [own, known] = [new Set(project), new Set([...base, ...adopted])];
  const spellings = new Map(project.filter((line) => !known.has(line)).map((line) => [bare(line), line]));
  const respelled = new Map(base.filter((line) => !own.has(line)).map((line) => [line, spellings.get(bare(line))]));
  return (line) => respelled.get(line) ?? line;
}

export interface Merged {
  /** Undefined if the file goes. */
  after: Uint8Array | undefined;
  /** It holds something that the run never read. */
  holdsMore?: boolean;
}

/** `path` is the file's in the harness. Undefined if the changes clash, which always-on text and hooks never do. */
export function mergeFile(path: string, place: string, { was, wanted, is }: Saved): Merged | undefined {
  // Release 1 let an edit change any front matter, and that part is the user's.
  const isDescribed = wanted && (skillName(path) || subagentName(path));
  if (!is || sameBytes(is, wanted) || (sameBytes(is, was) && !isDescribed)) return { after: wanted };
  const versions = { was: was && savedText(was), wanted: savedText(wanted), is: savedText(is) };
  if (path === HOOKS_PATH) return { after: Buffer.from(mergeHooks(versions, place)) };
  if (!wanted || sameBytes(was, wanted)) return { after: is, holdsMore: true };
  const text = isText(is) ? mergeText(path, place, versions) : undefined;
  return text === undefined
    ? undefined
    : { after: Buffer.from(text), holdsMore: plain(text) !== plain(versions.wanted) };
}

function mergeText(path: string, place: string, versions: Versions): string | undefined {
  const isAlwaysOn = ALWAYS_ON_PATHS.includes(path);
  const { was, wanted, is } = versions;
  const subagent = subagentName(path);
  if (subagent && place.endsWith(".toml")) {
    const [old, next, now] = [was, wanted, is].map((toml) => (toml ? readTomlSubagent(toml) : undefined));
    if (!next || !now) return undefined;
    const merged = mergeLines({
      was: old && withCarriedFields(old, now),
      wanted: withCarriedFields(next, now),
      is: now,
    });
    return merged && writeTomlSubagent(subagent, merged, is);
  }
  const merged = mergeLines({ was: was && plain(was), wanted: plain(wanted), is: plain(is) }, isAlwaysOn);
  if (merged === undefined) return undefined;
  return savedLike(is, subagent || skillName(path) ? withCarriedFields(merged, is) : merged);
}

const written = (lines: string[]) => lines.filter((line) => line.trim());

function mergeLines({ was, wanted, is }: Versions, isAlwaysOn = false): string | undefined {
  const now = is.split("\n");
  const spelled = speller(was?.split("\n") ?? [], wanted.split("\n"), now);
  const [old = [], next = []] = [was ?? "", wanted].map((text) => text.split("\n").map(spelled));
  if (was === is) return wanted;
  if (old.join("\n").trimEnd() === is.trimEnd()) return next.join("\n");
  const [inOld, inNext, inNow] = [new Set(old), new Set(next), new Set(now)];
  const added = written(next).filter((line) => !inOld.has(line));
  const removed = written(old).filter((line) => !inNext.has(line));
  const missing = added.filter((line) => !inNow.has(line));
  const isRearranged = added.length + removed.length === 0 && !isDeepStrictEqual(written(old), written(next));
  // Applying twice must not add the same lines twice.
  if (!isRearranged && missing.length === 0 && !removed.some((line) => inNow.has(line))) return is;
  const options = { context: 1, maxEditLength: MAX_LINE_EDITS };
  // A missing last line break would fail the patch now and let it pass the next time, after the lines were appended.
  const patch =
    was && structuredPatch("", "", withFinalBreak(old.join("\n")), withFinalBreak(next.join("\n")), "", "", options);
  // A replaced line may stand in the project once more, and that copy is the user's.
  const mayBeMade = isRearranged || (added.length > 0 && missing.length === 0);
  if (patch && mayBeMade && applyPatch(withFinalBreak(is), reversePatch(patch))) return is;
  const patched = patch && applyPatch(withFinalBreak(is), patch);
  if (patched) return is.endsWith("\n") ? patched : patched.replace(/(?<=[^\n])\n$/, "");
  if (!isAlwaysOn) return undefined;
  if (missing.length === 0) return is;
  return patch ? patchedInPart(withFinalBreak(is), patch) : `${withFinalBreak(is)}${added.join("\n")}\n`;
}

/** Makes each change that fits in its place. Where one clashes the user's lines stay, and its own go at the end. */
function patchedInPart(is: string, patch: StructuredPatch): string {
  const clashing: string[][] = [];
  // From the end, so that a change moves no line that is still to come.
  const text = patch.hunks.reduceRight((text, hunk) => {
    const one = { ...patch, hunks: [hunk] };
    const lines = hunk.lines.flatMap((line) => (line.startsWith("+") ? line.slice(1) : []));
    const isMade = lines.length > 0 && applyPatch(text, reversePatch(one)) !== false;
    const patched = isMade ? text : applyPatch(text, one);
    if (patched === false) clashing.unshift(lines);
    return patched === false ? text : patched;
  }, is);
  const held = new Set(text.split("\n"));
  const lacking = clashing.filter((lines) => lines.some((line) => line.trim() && !held.has(line)));
  return lacking.reduce((all, lines) => `${all}${lines.join("\n")}\n`, text);
}

/** The project's settings, less the hooks that the run removed and with those that it added. */
function mergeHooks({ was = "", wanted, is }: Versions, place: string): string {
  const [old, next, now] = [readHookSettings(was, place), readHookSettings(wanted, place), readHookSettings(is, place)];
  const among = (hooks: Hook[], hook: Hook) => hooks.some((other) => isDeepStrictEqual(other, hook));
  const merged = mapHooks((event) => {
    const commands = (hooks: Hook[]) => hooks.map(({ command }) => command);
    const spelled = speller(commands(old[event]), commands(next[event]), commands(now[event]));
    const [before = [], after = []] = [old, next].map((hooks) =>
      hooks[event].map((hook) => ({ ...hook, command: spelled(hook.command) })),
    );
    const staying = now[event].filter((hook) => among(after, hook) || !among(before, hook));
    return [...staying, ...after.filter((hook) => !among(staying, hook) && !among(before, hook))];
  });
  return writeHookSettings(is, merged, place);
}
