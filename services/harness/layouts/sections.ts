import { ALWAYS_ON_PATHS } from "../surface.ts";
import type { Texts } from "../texts.ts";

const SYSTEM = "system.md";
/** The line break before each marker belongs to the marker, so a text comes back with or without its last one. */
const SECTION =
  /\n?^<!-- harness2: ((?:guardrails|memory|tools)\.md) -->[ \t]*\n([\s\S]*?)\n?^<!-- harness2: end -->[ \t]*$\n?/gm;

/** All that stands outside the marked sections is the system prompt. */
export function splitInstructions(text: string): Texts {
  const texts: Texts = new Map();
  const outside: string[] = [];
  let end = 0;
  for (const { 0: section, 1: path = "", 2: body = "", index } of text.matchAll(SECTION)) {
    texts.set(path, texts.has(path) ? `${texts.get(path)}\n${body}` : body);
    outside.push(text.slice(end, index));
    end = index + section.length;
  }
  const system = [...outside, text.slice(end)].filter(Boolean).join("\n");
  return system ? texts.set(SYSTEM, system) : texts;
}

export function joinInstructions(texts: Texts): string {
  return ALWAYS_ON_PATHS.filter((path) => texts.has(path))
    .map((path) =>
      path === SYSTEM ? texts.get(path) : `\n<!-- harness2: ${path} -->\n${texts.get(path)}\n<!-- harness2: end -->\n`,
    )
    .join("");
}
