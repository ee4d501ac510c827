import { digestOf } from "../../../events/digest.ts";
import { isOk } from "../../../events/outcome.ts";
import type { Brief, EditorBrief, ReflectorBrief } from "../../../events/roles/briefs.ts";
import type { Component } from "../../../events/roles/solver-profile.ts";

type Value = string | number | boolean;
/** Each placeholder with the way to read it from a brief, so the names checked are the names filled. */
export type Placeholders<From> = Record<string, (brief: From) => Value>;

const EMPTY_FOLDER = digestOf([]);

export const COMMON: Placeholders<Brief> = {
  domain: ({ task }) => task.domain,
  reply: ({ rules }) => rules.deliverable === "reply",
  source: ({ task }) => task.input !== EMPTY_FOLDER || task.checkout !== undefined,
  repository: ({ task }) => task.checkout !== undefined,
};

export const CONTRAST: Placeholders<EditorBrief | ReflectorBrief> = {
  ...COMMON,
  k: ({ k }) => k,
  mode: ({ mode }) => mode,
  bases: usableBases,
  "several-bases": (brief) => usableBases(brief) > 1,
  pool: ({ pool }) => pool.length,
  library: ({ library }) => Boolean(library),
  skills: (brief) => reaches(brief, "skills"),
  scripts: (brief) => reaches(brief, "scripts"),
  subagents: (brief) => reaches(brief, "subagents"),
  hooks: (brief) => reaches(brief, "hooks"),
  "text-only": ({ solver }) => solver?.components.length === 0,
};

export function fill<From>(placeholders: Placeholders<From>, brief: From): Record<string, Value> {
  return Object.fromEntries(Object.entries(placeholders).map(([name, read]) => [name, read(brief)]));
}

function reaches({ solver }: EditorBrief | ReflectorBrief, component: Component): boolean {
  return solver?.components.includes(component) ?? true;
}

function usableBases({ bases }: EditorBrief | ReflectorBrief): number {
  return bases.filter(({ rollout }) => isOk(rollout)).length;
}
