// An agent keeps in one file what a harness keeps in four.
import { diffArrays } from "diff";
import { linesOf, MAX_LINE_EDITS, plain, savedLike, withFinalBreak } from "../saved-text.ts";
import { ALWAYS_ON_PATHS } from "../surface.ts";
import type { Texts } from "../texts.ts";

const SYSTEM = "system.md";
const SECTION =
  /^(<!-- harness2: ((?:guardrails|memory|tools)\.md) -->[ \t]*\n)([\s\S]*?)^(<!-- harness2: end -->[ \t]*$\n?)/gm;

interface Section {
  /** How many lines of the system prompt stand before it. */
  line: number;
  open: string;
  body: string;
  close: string;
}

function sectionsOf(saved: string): { system: string; sections: Map<string, Section> } {
  const text = plain(saved);
  const sections = new Map<string, Section>();
  let [system, end] = ["", 0];
  for (const { 0: whole, 1: open = "", 2: path = "", 3: body = "", 4: close = "", index } of text.matchAll(SECTION)) {
    if (sections.has(path)) continue;
    system += text.slice(end, index);
    sections.set(path, { line: linesOf(system).length, open, body, close });
    end = index + whole.length;
  }
  return { system: system + text.slice(end), sections };
}

/** All that stands outside the marked sections is the system prompt. Undefined when there is no such section. */
export function splitInstructions(saved: string): Texts | undefined {
  const { system, sections } = sectionsOf(saved);
  if (sections.size === 0) return undefined;
  return new Map([[SYSTEM, system], ...[...sections].map(([path, { body }]): [string, string] => [path, body])]);
}

/** A text goes into its section of `marked` if it has one there, and otherwise at the end, with no marker. */
export function joinInstructions(texts: Texts, marked = ""): string {
  const { system, sections } = sectionsOf(marked);
  const own = texts.get(SYSTEM) ?? "";
  const start = sections.size > 0 ? withSections(system, sections, texts) : plain(own);
  const joined = ALWAYS_ON_PATHS.filter((path) => path !== SYSTEM && !sections.has(path))
    .map((path) => plain(texts.get(path) ?? ""))
    .filter((text) => text.trim())
    .reduce(
      (all, text) => (all ? `${withFinalBreak(all)}${all.endsWith("\n\n") ? "" : "\n"}` : "") + withFinalBreak(text),
      start,
    );
  return savedLike(marked || own, joined);
}

/** The blank lines at the end of a part set it off from a marker, so they stay as they were. */
function endingLike(old: string, text = ""): string {
  const kept = plain(text).trimEnd();
  return kept === old.trimEnd() ? old : kept && withFinalBreak(kept + old.slice(old.trimEnd().length));
}

function withSections(system: string, sections: Map<string, Section>, texts: Texts): string {
  const [old, next] = [linesOf(system), linesOf(endingLike(system, texts.get(SYSTEM)))];
  const parts = diffArrays(old, next, { maxEditLength: MAX_LINE_EDITS }) ?? [
    { added: true, removed: false, value: next },
    { added: false, removed: true, value: old },
  ];
  const sectionsAt = (line: number) =>
    [...sections]
      .filter(([, section]) => section.line === line)
      .map(([path, { open, body, close }]) => open + endingLike(body, texts.get(path)) + close);
  let line = 0;
  const pieces = parts.flatMap(({ added, removed, value }) =>
    added ? value : value.flatMap((text) => [...sectionsAt(line++), ...(removed ? [] : [text])]),
  );
  return [...pieces, ...sectionsAt(line)]
    .map((piece, at, all) => (at < all.length - 1 ? withFinalBreak(piece) : piece))
    .join("");
}
