import type { Brief, EditorBrief, ReflectorBrief, SelectorBrief } from "../../../events/briefs.ts";
import { isOk } from "../../../events/outcome.ts";
import type { PromptName } from "../../../events/refine/terms.ts";
import { figure } from "../../base/wording.ts";
import * as limits from "../../harness/limits.ts";

type Value = string | number | boolean;
/** Each placeholder with the way to read it from a brief, so the names checked are the names filled. */
type Placeholders<From> = Record<string, (brief: From) => Value>;

const COMMON: Placeholders<Brief> = {
  domain: ({ task }) => task.domain,
  reply: ({ rules }) => rules.deliverable === "reply",
};

const CONTRAST: Placeholders<EditorBrief | ReflectorBrief> = {
  ...COMMON,
  k: ({ k }) => k,
  mode: ({ mode }) => mode,
  bases: usableBases,
  "several-bases": (brief) => usableBases(brief) > 1,
  pool: ({ pool }) => pool.length,
};

const EDITOR: Placeholders<EditorBrief> = {
  ...CONTRAST,
  round: ({ round }) => round,
  "previous-round": ({ round }) => round - 1,
  "earlier-rounds": ({ round }) => round > 1,
  "last-round": ({ mode, round, k }) => mode === "parallel" || round === k,
  repair: ({ problems }) => problems.length > 0,
  library: ({ library }) => library !== null,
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

/** The selector is blind, so no template can ask for a label or the mode. */
const SELECTOR: Placeholders<SelectorBrief> = {
  ...COMMON,
  candidates: ({ candidates }) => candidates.length,
  "several-candidates": ({ candidates }) => candidates.length > 1,
  ids: ({ candidates }) => candidates.map(({ id }) => id).join(", "),
  transcripts: ({ shownAs }) => shownAs === "transcripts",
};

const REFLECTOR: Placeholders<ReflectorBrief> = {
  ...CONTRAST,
  adopted: ({ adoption }) => adoption.label,
  compared: ({ adoption }) => Object.keys(adoption.ids).length > 1,
};

export const PLACEHOLDER_NAMES: Record<PromptName, string[]> = {
  solve: Object.keys(COMMON),
  "propose-invariant": Object.keys(EDITOR),
  "propose-domain": Object.keys(EDITOR),
  compose: Object.keys(EDITOR),
  "compose-round": Object.keys(EDITOR),
  select: Object.keys(SELECTOR),
  reflect: Object.keys(REFLECTOR),
};

export function placeholderValues(brief: Brief): Record<string, Value> {
  if (brief.role === "solver") return fill(COMMON, brief);
  if (brief.role === "selector") return fill(SELECTOR, brief);
  if (brief.role === "reflector") return fill(REFLECTOR, brief);
  return fill(EDITOR, brief);
}

function fill<From>(placeholders: Placeholders<From>, brief: From): Record<string, Value> {
  return Object.fromEntries(Object.entries(placeholders).map(([name, read]) => [name, read(brief)]));
}

function usableBases({ bases }: EditorBrief | ReflectorBrief): number {
  return bases.filter(({ rollout }) => isOk(rollout)).length;
}
