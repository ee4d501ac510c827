import Mustache from "mustache";
import type { Brief } from "../../../events/briefs.ts";
import { counted, oneLine } from "../../base/wording.ts";
import { placeholderValues } from "./placeholders.ts";

const MAX_PROBLEM_CHARS = 1_000;

/** What no template can leave out. */
export interface PromptFacts {
  /** The task's text, which the solver gets in its prompt and other roles in a file. */
  request?: string;
  /** What the workspace really holds, one item each. */
  contents: string[];
  timeoutSeconds: number;
}

/** The template is filled in one pass and the facts follow it, so no inserted text is ever read as a template. */
export function renderPrompt(template: string, brief: Brief, facts: PromptFacts): string {
  const mission = Mustache.render(template, placeholderValues(brief), {}, { escape: String });
  const sections: [string, string | undefined][] = [
    ["Reply", missingReplyFormat(mission, brief)],
    ["The task", facts.request],
    ["What is here", facts.contents.map((item) => `- ${item}`).join("\n")],
    ["Your last edit was rejected", "problems" in brief ? repairRequest(brief.problems) : undefined],
    ["About this kind of task", brief.rules.guidance],
    ["Time", `You have ${duration(facts.timeoutSeconds)}, and will then be stopped. ${timeAdvice(brief)}`],
  ];
  const written = sections.flatMap(([heading, text]) => (text?.trim() ? `## ${heading}\n\n${text.trimEnd()}` : []));
  return `${[mission.trim(), ...written].join("\n\n")}\n`;
}

/** A user's plain-text template need not know how replies are parsed. */
function missingReplyFormat(mission: string, { role }: Brief): string | undefined {
  if (role === "selector" && !/<choice>/i.test(mission)) {
    return "Give your reason inside `<why></why>`, then exactly one candidate's id inside `<choice></choice>`.";
  }
  if (role === "reflector" && !/<lesson>/i.test(mission)) {
    return "Fill in `<cue></cue>`, `<lesson></lesson>` and `<evidence></evidence>`, or reply with only `NO_ENTRY`.";
  }
  return undefined;
}

function repairRequest(problems: string[]): string | undefined {
  if (problems.length === 0) return undefined;
  return [
    "`context/harness/` now holds that edit, less any file that was unsafe to keep. Do not start again: keep what is",
    "sound, mend every problem below, and give your notes for the whole edit. A second rejection discards all of it.",
    "",
    ...problems.map((problem) => `- ${oneLine(problem, MAX_PROBLEM_CHARS)}`),
  ].join("\n");
}

function duration(seconds: number): string {
  return seconds % 60 === 0 ? counted(seconds / 60, "minute") : `${seconds} ${seconds === 1 ? "second" : "seconds"}`;
}

function timeAdvice({ role, rules }: Brief): string {
  if (role === "proposer" || role === "composer") return "Save each edit early, and leave time for your reply.";
  if (role !== "solver" || rules.deliverable === "reply") return "Reply well before that: only your reply is saved.";
  return "Save a complete first version early, then improve it.";
}
