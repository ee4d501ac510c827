import { isUtf8 } from "node:buffer";
import type { TaskRules } from "../../events/task.ts";
import type { Files } from "../base/blobs/folder.ts";
import { alwaysOnProblems, withSkillTriggers } from "./always-on.ts";
import { parseFrontMatter } from "./front-matter.ts";
import { parseHooks } from "./hooks.ts";
import { MAX_SKILLS, MAX_SUBAGENTS } from "./limits.ts";
import { boundProblems, brief } from "./problems.ts";
import { type HarnessReading, walkHarnessFolder } from "./read-folder.ts";
import { referenceProblems } from "./script-references.ts";
import { syntaxProblems } from "./script-syntax.ts";
import { HOOKS_PATH, skillName, subagentName } from "./surface.ts";
import { filesOf, type Texts, textsOf } from "./texts.ts";
import { answerKeyMatcher, findGraderMarker } from "./tripwire.ts";

/**
 * Checks a harness's structure, never its quality. With no problems `files` is the admitted harness, and admitting
 * that again changes no byte. With problems it is the edit less any unsafe file, from which a repair starts.
 * `start` is the harness that the editor was given.
 */
export async function admit(directory: string, rules: TaskRules, start: Files = new Map()): Promise<HarnessReading> {
  return admitReading(await walkHarnessFolder(directory), rules, start);
}

export async function admitReading(reading: HarnessReading, rules: TaskRules, start: Files): Promise<HarnessReading> {
  if (reading.files.size === 0) {
    const problems = reading.problems.length > 0 ? reading.problems : ["the harness folder is empty; add a system.md"];
    return { files: reading.files, problems: boundProblems(problems) };
  }
  const startTexts = textsOf(start);
  const safe = keepSafeTexts(reading.files, rules, startTexts);
  const texts = withSkillTriggers(safe.texts);
  const problems = [
    ...reading.problems,
    ...safe.problems,
    ...alwaysOnProblems(texts, rules.requiredPhrases),
    ...countProblems(texts),
    ...(await syntaxProblems(texts, startTexts)),
    ...[...texts].flatMap(([path, text]) => formatProblems(path, text).map((problem) => `${path}: ${problem}`)),
    ...strayHelperProblems(texts),
    ...referenceProblems(texts),
  ];
  return { files: filesOf(texts), problems: boundProblems(problems) };
}

function keepSafeTexts(files: Files, rules: TaskRules, start: Texts): { texts: Texts; problems: string[] } {
  const isAnswerKey = answerKeyMatcher(rules.answerKeyPaths);
  const inherited = [...start.values()].join("\n");
  const texts: Texts = new Map();
  const problems: string[] = [];
  for (const [path, text] of textsOf(files)) {
    if (isAnswerKey(path)) {
      problems.push(`${path}: has a path that these tasks reserve for grading; give it another name`);
    } else if (text.includes("\0") || !isUtf8(files.get(path) as Uint8Array)) {
      problems.push(`${path}: is not UTF-8 text; save it as UTF-8 or remove it`);
    } else if (findGraderMarker(`${path}\n${text}`, "harness", inherited)) {
      problems.push(`${path}: holds a grader's wording or one of its score keys in double quotes; write it without`);
    } else {
      texts.set(path, text.replace(/^\uFEFF+/, "").replace(/\r\n?/g, "\n"));
    }
  }
  return { texts, problems };
}

function countProblems(texts: Texts): string[] {
  const kinds = [
    { folder: "skills", count: [...texts.keys()].filter(skillName).length, limit: MAX_SKILLS },
    { folder: "subagents", count: [...texts.keys()].filter(subagentName).length, limit: MAX_SUBAGENTS },
  ];
  return kinds
    .filter(({ count, limit }) => count > limit)
    .map(({ folder, count, limit }) => `${folder}/: holds ${count} ${folder}; merge or remove some to leave ${limit}`);
}

function formatProblems(path: string, text: string): string[] {
  if (path === HOOKS_PATH) {
    const hooks = parseHooks(text);
    return "problems" in hooks ? hooks.problems : [];
  }
  const skill = skillName(path);
  if (!skill && !subagentName(path)) return [];
  const frontMatter = parseFrontMatter(text);
  if ("problems" in frontMatter) return frontMatter.problems;
  const { name = skill } = frontMatter;
  return skill && name !== skill ? [`its name, ${brief(`${name}`)}, is not its folder's; write name: ${skill}`] : [];
}

function strayHelperProblems(texts: Texts): string[] {
  return [...texts.keys()]
    .flatMap((path) => /^skills\/[^/]+/.exec(path) ?? [])
    .filter((folder) => !texts.has(`${folder}/SKILL.md`))
    .map((folder) => `${folder}: has no SKILL.md; add one, or move its helpers to scripts/`);
}
