import type { ReflectorBrief } from "../../../events/roles/briefs.ts";
import { CONTRAST, type Placeholders } from "../prompts/placeholders.ts";
import type { PromptParts } from "../prompts/render.ts";
import { solverSection } from "../prompts/solver-section.ts";

const REFLECTOR: Placeholders<ReflectorBrief> = {
  ...CONTRAST,
  adopted: ({ adoption }) => adoption.label,
  compared: ({ adoption }) => Object.keys(adoption.ids).length > 1,
};

export const reflectorPrompt: PromptParts<ReflectorBrief> = {
  placeholders: REFLECTOR,
  sections: ({ solver, task }) => [solverSection(solver, task)],
  reply: () => ({
    tag: "<lesson>",
    format: "Fill in `<cue></cue>`, `<lesson></lesson>` and `<evidence></evidence>`, or reply with only `NO_ENTRY`.",
  }),
};
