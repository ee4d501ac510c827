import { MAX_REMARK_CHARS } from "../../../events/outcome.ts";
import { briefly } from "../../harness/problems.ts";
import { cutTo, readTag } from "../tags.ts";

/** An id as models dress it: `b`, `**B**`, `"B".` or `Candidate B`. */
const DRESSED_ID = /^[\s*_`"'“‘([]*(?:candidate[\s*_`"'“‘:#-]+)?([a-z]+)[\s*_`"'”’)\].]*$/i;

const ANSWERS = ["YES", "NO"];

export type Choice = { id: string; why: string } | { problem: string };

/** The one known id that a selector named. Two different choices are a failure: the later may or may not be meant. */
export function parseChoice(reply: string, ids: string[]): Choice {
  const { values, unclosed = "" } = readTag(reply, "choice");
  const named = values.map((value) => knownId(value, ids));
  const unknown = values[named.indexOf(undefined)];
  if (unknown) return problem(`the choice “${briefly(unknown)}” is not one of ${ids.join(", ")}`);
  const [id] = named;
  if (!id) return problem(`the reply has no <choice> that names one of ${ids.join(", ")}`);
  // A correction counts even when the reply ends before its closing tag.
  const distinct = new Set([...named, knownId(unclosed, ids) ?? id]);
  if (distinct.size > 1) return problem(`the reply makes conflicting choices: ${[...distinct].join(", ")}`);
  return { id, why: cutTo(readTag(reply, "why").values.join("\n\n"), MAX_REMARK_CHARS) };
}

/** Undefined unless the reply gives one clear answer, since a `no` that was not meant ends a task. */
export function parseRefine(reply: string): boolean | undefined {
  const { values, unclosed = "" } = readTag(reply, "refine");
  const [answer, ...others] = values.map((value) => knownId(value, ANSWERS));
  const isClear = answer && [...others, knownId(unclosed, ANSWERS) ?? answer].every((other) => other === answer);
  return isClear ? answer === "YES" : undefined;
}

function knownId(text: string, ids: string[]): string | undefined {
  const letters = DRESSED_ID.exec(text)?.[1]?.toUpperCase();
  return ids.find((id) => id === letters);
}

function problem(text: string): Choice {
  return { problem: cutTo(text, MAX_REMARK_CHARS) };
}
