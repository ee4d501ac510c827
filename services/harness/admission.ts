import type { TaskRules } from "../../events/task.ts";
import type { Files } from "../base/blobs/folder.ts";
import { alwaysOnProblems, phraseProblems, TRIGGERS_PATH, withSkillTriggers } from "./always-on.ts";
import { restoreCarried } from "./carried.ts";
import { parseFrontMatter, readFrontMatter } from "./front-matter.ts";
import { HOOK_EVENTS, hooksIn, parseHooks } from "./hooks.ts";
import { withNeededFields } from "./layouts/described-files.ts";
import { placementProblems } from "./layouts/lay-out.ts";
import { MAX_HOOKS, MAX_SKILLS, MAX_SUBAGENTS } from "./limits.ts";
import { originOf } from "./origin.ts";
import { boundProblems, briefly } from "./problems.ts";
import { protectedMatcher } from "./protected/protection.ts";
import { restoreProtected } from "./protected/restore.ts";
import { editOf, type HarnessReading, walkHarnessFolder } from "./read-folder.ts";
import { plain, savedLike } from "./saved-text.ts";
import { referenceProblems } from "./script-references.ts";
import { syntaxProblems } from "./script-syntax.ts";
import { HOOKS_PATH, skillFolder, skillName, subagentName } from "./surface.ts";
import { filesOf, isText, sameBytes, savedText, type Texts, textsOf } from "./texts.ts";
import { answerKeyMatcher, holdsGraderMarker } from "./tripwire.ts";

export const EMPTY_FOLDER = "the harness folder is empty; add a system.md";

export interface EditContext {
  /** The harness that the stage began with. Limits count from it, and its faults reject no edit. */
  start?: Files;
  inRepository?: boolean;
  /** Globs of the files that must stay as they are. */
  protect?: string[];
}

/**
 * Checks a harness's structure, never its quality. With no problems `files` is the admitted harness, and admitting
 * that again changes no byte. With problems it is the edit less any unsafe file and with all that is carried or
 * protected put back, from which a repair starts. `given` is the harness that the editor was given.
 */
export async function admit(
  directory: string,
  rules: TaskRules,
  given: Files = new Map(),
  { start, inRepository = false, protect = [] }: EditContext = {},
): Promise<HarnessReading> {
  const before = start ?? given;
  const reading = await walkHarnessFolder(directory, editOf(before));
  if (reading.files.size === 0) {
    return {
      files: reading.files,
      problems: boundProblems(reading.problems.length ? reading.problems : [EMPTY_FOLDER]),
    };
  }
  const safe = keepSafeFiles(reading.files, rules, before);
  const carried = restoreCarried(savedLikeBefore(safe.files, before), before);
  const restored = restoreProtected(carried.files, before, protect);
  const startTexts = textsOf(start ?? new Map());
  const edited = textsOf(restored.files);
  // Where no trigger line may be written, a new skill goes by its description alone.
  const excused = protectedMatcher(before, protect)(TRIGGERS_PATH)
    ? [...edited].filter(([path]) => skillName(path))
    : [];
  const settled = new Map([...excused, ...startTexts]);
  const texts = withSkillTriggers(edited, settled);
  const files = new Map([
    ...restored.files,
    ...filesOf([...texts].filter(([path, text]) => edited.get(path) !== text)),
  ]);
  const hasOwnScripts = inRepository || originOf(before) !== undefined;
  const faultsOf = (harness: Files, itsTexts: Texts) => [
    ...phraseProblems(itsTexts, rules.requiredPhrases),
    ...[...itsTexts].flatMap(([path, text]) => formatProblems(path, text).map((problem) => `${path}: ${problem}`)),
    ...structureProblems(harness, hasOwnScripts),
  ];
  // A fault is still the same one when the edit has moved it to another line.
  const withoutPosition = (problem: string) => problem.replace(/ \(.*\)/, "");
  const inherited = new Set(start ? faultsOf(start, startTexts).map(withoutPosition) : []);
  const problems = [
    ...reading.problems,
    ...safe.problems,
    ...carried.problems,
    ...restored.problems,
    ...alwaysOnProblems(texts, settled),
    ...countProblems(texts, startTexts),
    ...(await newSyntaxProblems(texts, startTexts, textsOf(given))),
    ...faultsOf(files, texts).filter((problem) => !inherited.has(withoutPosition(problem))),
    ...lostDescriptions(texts, startTexts),
    ...placementProblems(files),
  ];
  return { files, problems: boundProblems(problems) };
}

/** Drops each file that no agent may be shown, and each binary one that `before` lacks. */
export function keepSafeFiles(all: Files, rules: TaskRules, before: Files): HarnessReading {
  const isAnswerKey = answerKeyMatcher(rules.answerKeyPaths);
  const inherited = [...textsOf(before).values()].join("\n");
  const files: Files = new Map();
  const problems: string[] = [];
  for (const [path, bytes] of all) {
    const was = before.get(path);
    if (isAnswerKey(path)) {
      problems.push(`${path}: has a path that these tasks reserve for grading; give it another name`);
    } else if (!isText(bytes) && (!was || isText(was))) {
      problems.push(`${path}: is not UTF-8 text; save it as UTF-8 or remove it`);
    } else if (holdsGraderMarker(`${path}\n${savedText(bytes)}`, "harness", inherited)) {
      problems.push(`${path}: holds a grader's wording or one of its score keys in double quotes; write it without`);
    } else {
      files.set(path, bytes);
    }
  }
  return { files, problems };
}

/** An editor's tools may change how lines end. A line that stays keeps the user's bytes, and a new file is plain. */
function savedLikeBefore(edit: Files, before: Files): Files {
  const layout = originOf(before)?.layout;
  return new Map(
    [...edit].map(([path, bytes]) => {
      const was = before.get(path);
      if (sameBytes(was, bytes) || !isText(bytes)) return [path, bytes];
      const text = plain(savedText(bytes));
      if (was) return [path, Buffer.from(savedLike(savedText(was), text))];
      const isSound = layout && !("problems" in parseFrontMatter(text));
      return [path, Buffer.from(isSound ? withNeededFields(path, text, layout) : text)];
    }),
  );
}

/** Only scripts that the edit wrote are parsed, and one that did not parse before need not parse now. */
async function newSyntaxProblems(texts: Texts, start: Texts, given: Texts): Promise<string[]> {
  const changed = new Map([...texts].filter(([path, text]) => start.get(path) !== text));
  const problems = await syntaxProblems(changed, given);
  if (problems.length === 0) return [];
  const old = await syntaxProblems(new Map([...start].filter(([path]) => changed.has(path))), start);
  const pathOf = (problem: string) => problem.split(": ", 1)[0];
  return problems.filter((problem) => !old.some((other) => pathOf(other) === pathOf(problem)));
}

function countProblems(texts: Texts, start: Texts): string[] {
  const count = (nameOf: typeof skillName) => (harness: Texts) => [...harness.keys()].filter(nameOf).length;
  const kinds = [
    { place: "skills/", what: "skills", countIn: count(skillName), limit: MAX_SKILLS },
    { place: "subagents/", what: "subagents", countIn: count(subagentName), limit: MAX_SUBAGENTS },
    ...HOOK_EVENTS.map((event) => {
      const countIn = (harness: Texts) => hooksIn(harness.get(HOOKS_PATH))[event].length;
      return { place: HOOKS_PATH, what: `${event} commands`, countIn, limit: MAX_HOOKS };
    }),
  ];
  return kinds.flatMap(({ place, what, countIn, limit }) => {
    const [held, allowed] = [countIn(texts), countIn(start) + limit];
    return held > allowed ? [`${place}: holds ${held} ${what}; merge or remove some to leave ${allowed}`] : [];
  });
}

function formatProblems(path: string, text: string): string[] {
  const skill = skillName(path);
  if (!skill && !subagentName(path)) return [];
  const frontMatter = parseFrontMatter(text);
  if ("problems" in frontMatter) return frontMatter.problems;
  const { name = skill } = frontMatter;
  return skill && name !== skill ? [`its name, ${briefly(`${name}`)}, is not its folder's; write name: ${skill}`] : [];
}

/** Front matter that was never strict YAML hides this fault behind its old one. */
function lostDescriptions(texts: Texts, start: Texts): string[] {
  const hasOne = (text = "") => Boolean(readFrontMatter(text).fields.description);
  return [...texts]
    .filter(([path, text]) => start.get(path) !== text && formatProblems(path, start.get(path) ?? "").length > 0)
    .filter(([path, text]) => hasOne(start.get(path)) && !hasOne(text))
    .map(([path]) => `${path}: has lost its description; put it back`);
}

export function hookProblems(texts: Texts): string[] {
  const hooks = parseHooks(texts.get(HOOKS_PATH) ?? "{}");
  return "problems" in hooks ? hooks.problems.map((problem) => `${HOOKS_PATH}: ${problem}`) : [];
}

/** With `hasOwnScripts`, a bare `scripts/FILE` may be the project's, so only `harness/scripts/FILE` must be there. */
export function structureProblems(files: Files, hasOwnScripts: boolean): string[] {
  // A binary file can be referred to, and refers to nothing.
  const texts = new Map([...[...files.keys()].map((path) => [path, ""] as const), ...textsOf(files)]);

  return [
    ...hookProblems(texts),
    ...[...texts.keys()]
      .flatMap((path) => skillFolder(path) ?? [])
      .filter((folder) => !texts.has(`${folder}SKILL.md`))
      .map((folder) => `${folder.slice(0, -1)}: has no SKILL.md; add one, or move its helpers to scripts/`),
    ...referenceProblems(texts, hasOwnScripts),
  ];
}
