import type { EditorBrief } from "../../../events/roles/briefs.ts";
import { figure, oneLine } from "../../base/wording.ts";
import { EDITABLE_FIELDS } from "../../harness/carried.ts";
import * as limits from "../../harness/limits.ts";
import { CONTRAST, type Placeholders } from "../prompts/placeholders.ts";
import type { PromptParts } from "../prompts/render.ts";
import { solverSection } from "../prompts/solver-section.ts";

const MAX_PROBLEM_CHARS = 1_000;

const EDITOR: Placeholders<EditorBrief> = {
  ...CONTRAST,
  round: ({ round }) => round,
  "previous-round": ({ round }) => round - 1,
  "earlier-rounds": ({ round }) => round > 1,
  "last-round": ({ mode, round, k }) => mode === "parallel" || round === k,
  repair: ({ problems }) => problems.length > 0,

  project: ({ solver }) => solver?.layout !== undefined,
  "claude-project": ({ solver }) => solver?.layout === "claude-code",
  carried: ({ solver }) => solver?.carries === true,
  "editable-fields": () => EDITABLE_FIELDS.map((field) => `\`${field}\``).join(", "),

  "required-phrases": ({ rules }) => rules.requiredPhrases.map((phrase) => `"${phrase}"`).join(", "),
  "reserved-paths": ({ rules }) => rules.answerKeyPaths.map((pattern) => `\`${pattern}\``).join(", "),
  "max-always-on-chars": () => figure(limits.MAX_ALWAYS_ON_CHARS),
  "max-description-chars": () => figure(limits.MAX_DESCRIPTION_CHARS),
  "max-file-bytes": () => figure(limits.MAX_FILE_BYTES),
  "max-files": () => figure(limits.MAX_HARNESS_FILES),
  "max-harness-bytes": () => figure(limits.MAX_HARNESS_BYTES),
  "max-hooks": () => figure(limits.MAX_HOOKS),
  "max-name-chars": () => figure(limits.MAX_NAME_CHARS),
  "max-skills": () => figure(limits.MAX_SKILLS),
  "max-subagents": () => figure(limits.MAX_SUBAGENTS),
};

function repairRequest(problems: string[]): string | undefined {
  if (problems.length === 0) return undefined;
  return [
    "`context/harness/` now holds that edit, less any file that was unsafe to keep. Do not start again: keep what is",
    "sound, mend every problem below, and give your notes for the whole edit. A second rejection discards all of it.",
    "",
    ...problems.map((problem) => `- ${oneLine(problem, MAX_PROBLEM_CHARS)}`),
  ].join("\n");
}

export const editorPrompt: PromptParts<EditorBrief> = {
  placeholders: EDITOR,
  sections: ({ problems, solver, task }) => [
    solverSection(solver, task),
    ["Your last edit was rejected", repairRequest(problems)],
  ],
  timeAdvice: () => "Save each edit early, and leave time for your reply.",
};
