import { isOk } from "../../../events/outcome.ts";
import type { Brief, EditorBrief, ReflectorBrief } from "../../../events/roles/briefs.ts";

type Value = string | number | boolean;
/** Each placeholder with the way to read it from a brief, so the names checked are the names filled. */
export type Placeholders<From> = Record<string, (brief: From) => Value>;

export const COMMON: Placeholders<Brief> = {
  domain: ({ task }) => task.domain,
  reply: ({ rules }) => rules.deliverable === "reply",
};

export const CONTRAST: Placeholders<EditorBrief | ReflectorBrief> = {
  ...COMMON,
  k: ({ k }) => k,
  mode: ({ mode }) => mode,
  bases: usableBases,
  "several-bases": (brief) => usableBases(brief) > 1,
  pool: ({ pool }) => pool.length,
};

export function fill<From>(placeholders: Placeholders<From>, brief: From): Record<string, Value> {
  return Object.fromEntries(Object.entries(placeholders).map(([name, read]) => [name, read(brief)]));
}

function usableBases({ bases }: EditorBrief | ReflectorBrief): number {
  return bases.filter(({ rollout }) => isOk(rollout)).length;
}
