import type { SolverBrief } from "../../../events/roles/briefs.ts";
import { COMMON } from "../prompts/placeholders.ts";
import type { PromptParts } from "../prompts/render.ts";

export const solverPrompt: PromptParts<SolverBrief> = {
  placeholders: COMMON,
  timeAdvice: ({ rules }) =>
    rules.deliverable === "reply" ? undefined : "Save a complete first version early, then improve it.",
};
