import { isOffered } from "./components.ts";
import { MAX_ALWAYS_ON_CHARS } from "./limits.ts";
import { briefly } from "./problems.ts";
import { ALWAYS_ON_PATHS, skillName } from "./surface.ts";
import type { Texts } from "./texts.ts";

export const TRIGGERS_PATH = "guardrails.md";
const TRIGGER = /^- Use the `[^`]+` skill whenever its description fits\.\s*$/;
const ALWAYS_ON = ALWAYS_ON_PATHS.join(", ");

export function isTriggerLine(line: string): boolean {
  return TRIGGER.test(line);
}

/** Adds a trigger line for each skill that `start` lacks and always-on text does not name, as far as there is room. */
export function withSkillTriggers(texts: Texts, start: Texts): Texts {
  return unnamedSkills(texts, start).reduce((current, name) => {
    const before = current.get(TRIGGERS_PATH) ?? "";
    const lineBreak = before === "" || before.endsWith("\n") ? "" : "\n";
    const trigger = `- Use the \`${name}\` skill whenever its description fits.\n`;
    const repaired = new Map(current).set(TRIGGERS_PATH, before + lineBreak + trigger);
    return excessChars(repaired, start) <= 0 ? repaired : current;
  }, texts);
}

export function alwaysOnProblems(texts: Texts, start: Texts): string[] {
  const excess = excessChars(texts, start);
  const limit = `the limit of ${alwaysOnChars(start) + MAX_ALWAYS_ON_CHARS} characters`;
  return [
    ...(excess > 0 ? [`${ALWAYS_ON}: together ${excess} over ${limit}; move detail to a skill`] : []),
    ...unnamedSkills(texts, start).map(
      (name) => `skills/${name}: is not named in always-on text, which is full; make room and say when to use it`,
    ),
  ];
}

export function phraseProblems(texts: Texts, requiredPhrases: string[]): string[] {
  const words = unwrapped(alwaysOnTexts(texts).join("\n"));
  return requiredPhrases
    .filter((phrase) => !words.includes(unwrapped(phrase)))
    .map((phrase) => `these tasks need the words “${briefly(unwrapped(phrase))}”; put them in one of ${ALWAYS_ON}`);
}

function excessChars(texts: Texts, start: Texts): number {
  return alwaysOnChars(texts) - alwaysOnChars(start) - MAX_ALWAYS_ON_CHARS;
}

function unnamedSkills(texts: Texts, start: Texts): string[] {
  const words = new Set(alwaysOnTexts(texts).flatMap((text) => text.toLowerCase().split(/[^\p{L}\p{N}_-]+/u)));
  return [...texts.keys()]
    .filter((path) => skillName(path) && !start.has(path) && isOffered(texts, path))
    .flatMap((path) => skillName(path) ?? [])
    .filter((name) => !words.has(name));
}

function alwaysOnTexts(texts: Texts): string[] {
  return ALWAYS_ON_PATHS.map((path) => texts.get(path) ?? "");
}

export function alwaysOnChars(texts: Texts): number {
  return [...alwaysOnTexts(texts).join("")].length;
}

/** A phrase still counts when an editor has wrapped its line or composed its accents another way. */
function unwrapped(text: string): string {
  return text.normalize().replace(/\s+/g, " ").trim();
}
