import type { DistilBrief } from "../../../events/roles/distil-brief.ts";
import { figure } from "../../base/wording.ts";
import { editorPrompt } from "../editor/prompt.ts";
import type { PromptParts } from "../prompts/render.ts";

/** A brief, with what only its blobs can tell. */
export type Distilling = DistilBrief & { shown: number; growthLeft: number };

export const distilPrompt: PromptParts<Distilling> = {
  ...editorPrompt,
  placeholders: {
    ...editorPrompt.placeholders,
    repository: ({ inRepository }) => inRepository,
    practised: ({ practised }) => figure(practised),
    shown: ({ shown }) => figure(shown),
    whole: ({ isWhole }) => isWhole,
    merging: ({ drafts }) => drafts.length > 0,
    lost: ({ lost }) => lost.length > 0,
    "max-always-on-chars": ({ growthLeft }) => figure(growthLeft),
  },
};
