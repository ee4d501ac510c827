import { type Source, slipsIn } from "./audit.ts";
import type { ToolCall, Turns } from "./conversation.ts";
import { requestIn } from "./request.ts";
import type { Skill } from "./skills.ts";
import { list, listed, read, write } from "./tools.ts";

/** The evidence that a role has read: text by its path under `context/`. */
export type Context = Map<string, string>;

/** Lists the evidence, then reads the task, its source and whatever else the role wants, all in one turn. */
export function* readContext(wanted: RegExp): Turns<Context> {
  const [listing = ""] = yield [list("context")];
  const paths = listed(listing, "context").filter((path) => /^(task\.md|source\/)/.test(path) || wanted.test(path));
  const texts = yield paths.map((path) => read(`context/${path}`));
  return new Map(paths.map((path, index) => [path, texts[index] ?? ""]));
}

/** The files under a folder, by their path inside it. */
export function under(context: Context, folder: string): Map<string, string> {
  const inside = [...context].filter(([path]) => path.startsWith(`${folder}/`));
  return new Map(inside.map(([path, text]) => [path.slice(folder.length + 1), text]));
}

export function subfolders(context: Context, folder: string): string[] {
  return [...new Set([...under(context, folder).keys()].flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))];
}

export function sourceIn(context: Context): Source | undefined {
  const request = requestIn(context.get("task.md") ?? "");
  return request && { request, files: [...under(context, "source")].map(([name, text]) => ({ name, text })) };
}

/** What the deliverable in a folder gets wrong. */
export function slipsAt(context: Context, folder: string, source: Source): string[] {
  return slipsIn(context.get(`${folder}/${source.request.file}`), source);
}

/** The latest run of the harness that is being edited: the last round's composition, or else a base. */
export function startingRun(context: Context): { label: string; deliverables: string; rollout: string } {
  const composed = subfolders(context, "pool").findLast((label) => /^c\d+$/.test(label));
  const [base = "base1"] = subfolders(context, "deliverables");
  return composed
    ? { label: composed, deliverables: `pool/${composed}/deliverables`, rollout: `pool/${composed}/rollout.md` }
    : { label: base, deliverables: `deliverables/${base}`, rollout: `rollouts/${base}.md` };
}

/** The skills that a stage's diff touches. */
export function skillsEditedBy(context: Context, label: string): string[] {
  const diff = context.get(`pool/${label}/harness.diff`) ?? "";
  return [...diff.matchAll(/^\+\+\+ .*skills\/([\w-]+)\/SKILL\.md$/gm)].flatMap(([, name]) => name ?? []);
}

export function addSkill(name: string, skill: Skill): ToolCall[] {
  return [...skill].map(([path, text]) => write(`context/harness/skills/${name}/${path}`, text));
}
