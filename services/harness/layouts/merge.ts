import { isDeepStrictEqual } from "node:util";
import { applyPatch, structuredPatch } from "diff";
import { withSkillTriggers } from "../always-on.ts";
import { HOOK_EVENTS, type Hook } from "../hooks.ts";
import { ALWAYS_ON_PATHS, HOOKS_PATH, skillName, subagentName } from "../surface.ts";
import type { Texts } from "../texts.ts";
import { describedBy } from "./described-files.ts";
import { hooksIn, hooksText } from "./hook-settings.ts";

const MAX_LINE_EDITS = 2_000;
const TRIGGERS_PATH = "guardrails.md";

export interface Merged {
  texts: Texts;
  /** Files in which the project has something that the run never read, which stays. */
  kept: string[];
  /** Files that the project and the run changed in ways that do not combine. */
  conflicts: string[];
}

/** What the run changed from `base` to `adopted`, carried over to what the project holds now. */
export function mergeHarness(base: Texts, adopted: Texts, project: Texts): Merged {
  // Admission added skill triggers to the base, so a project that lacks them has not removed them.
  const current = withSkillTriggers(project);
  const merged: Merged = { texts: new Map(), kept: [], conflicts: [] };
  for (const path of new Set([...current.keys(), ...adopted.keys()])) {
    const [was, wanted, is] = [base.get(path), adopted.get(path), current.get(path)];
    let text = is;
    if (is === undefined || (same(path, is, was) && (wanted !== undefined || is === was))) {
      text = is !== undefined && was === wanted ? is : wanted;
    } else if (!same(path, is, wanted)) {
      const combined = combine(path, was, wanted, is);
      (combined === undefined ? merged.conflicts : merged.kept).push(path);
      text = combined ?? is;
    }
    if (text !== undefined) merged.texts.set(path, text);
  }
  const untouched = new Map(merged.texts);
  untouched.delete(TRIGGERS_PATH);
  if (project.has(TRIGGERS_PATH)) untouched.set(TRIGGERS_PATH, project.get(TRIGGERS_PATH) ?? "");
  const onlyAdmitted = [base, current, withSkillTriggers(untouched)].every(
    (texts) => texts.get(TRIGGERS_PATH) === merged.texts.get(TRIGGERS_PATH),
  );
  return onlyAdmitted ? { ...merged, texts: untouched } : merged;
}

/** Layouts spell hooks and front matter in their own ways. */
function same(path: string, one: string | undefined, other: string | undefined): boolean {
  if (one === other) return true;
  if (path === HOOKS_PATH) return isDeepStrictEqual(hooksIn(one), hooksIn(other));
  if (one === undefined || other === undefined || !(skillName(path) || subagentName(path))) return false;
  const [a, b] = [describedBy(one), describedBy(other)];
  return a.description === b.description && a.body === b.body;
}

function combine(path: string, was: string | undefined, wanted: string | undefined, is: string): string | undefined {
  if (path === HOOKS_PATH) return combineHooks(was, wanted, is);
  if (wanted === undefined || was === wanted) return is;
  const [old, next, now] = [was ?? "", wanted, is].map((text) => text.split("\n")) as [string[], string[], string[]];
  const added = next.filter((line) => line.trim() && !old.includes(line));
  const removed = old.filter((line) => line.trim() && !next.includes(line));
  const missing = added.filter((line) => !now.includes(line));
  const alwaysOn = ALWAYS_ON_PATHS.includes(path);
  if (was === undefined && !alwaysOn) return undefined;
  // Applying twice must not add the same lines twice.
  if (missing.length === 0 && !removed.some((line) => now.includes(line))) return is;
  const patch = was && structuredPatch("", "", was, wanted, "", "", { context: 1, maxEditLength: MAX_LINE_EDITS });
  const patched = patch && applyPatch(is, patch);
  if (patched) return patched;
  if (!alwaysOn) return undefined;
  return missing.length === 0 ? is : `${is.replace(/(?<=[^\n])$/, "\n")}${added.join("\n")}\n`;
}

function combineHooks(...texts: [was: string | undefined, wanted: string | undefined, is: string]): string {
  const [was, wanted, is] = [hooksIn(texts[0]), hooksIn(texts[1]), hooksIn(texts[2])];
  const among = (hooks: Hook[], hook: Hook) => hooks.some((other) => isDeepStrictEqual(other, hook));
  for (const event of HOOK_EVENTS) {
    const staying = is[event].filter((hook) => among(wanted[event], hook) || !among(was[event], hook));
    is[event] = [...staying, ...wanted[event].filter((hook) => !among(staying, hook))];
  }
  return hooksText(is) ?? "{}\n";
}
