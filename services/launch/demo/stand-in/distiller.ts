import { parsePatch } from "diff";
import { addSkill, type Context, readContext } from "./context.ts";
import type { Turns } from "./conversation.ts";
import type { Skill } from "./skills.ts";

const MIN_SUPPORT = 2;
const EVIDENCE = /^practice\/.+\/(harness\.diff|edits\.md)$/;
const SKILL_FILE = /^adopted\/skills\/([\w-]+)\/(.+)$/;

/** A skill that the practice adopted, and the tasks that did. */
interface Adopted {
  name: string;
  skill: Skill;
  tasks: string[];
}

function adoptedIn(context: Context): Adopted[] {
  const all = new Map<string, Adopted>();
  for (const [place, diff] of context) {
    const task = /^practice\/(.+?)(\/parallel|\/sequential)?\/harness\.diff$/.exec(place)?.[1];
    if (!task) continue;
    for (const { newFileName = "", oldHeader, hunks } of parsePatch(diff)) {
      const [, name, path] = SKILL_FILE.exec(newFileName) ?? [];
      if (!name || !path || oldHeader !== "(absent)") continue;
      const adopted: Adopted = all.get(name) ?? { name, skill: new Map(), tasks: [] };
      const lines = hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith("+"));
      adopted.skill.set(path, lines.map((line) => `${line.slice(1)}\n`).join(""));
      if (!adopted.tasks.includes(task)) adopted.tasks.push(task);
      all.set(name, adopted);
    }
  }
  return [...all.values()];
}

/** Takes over each skill that several tasks adopted, and that a reflector saw help. */
export function* distil(): Turns<string> {
  const context = yield* readContext(EVIDENCE);
  const verdicts = [...context].flatMap(([place, text]) => (place.endsWith("/edits.md") ? text : [])).join("\n");
  const kept = adoptedIn(context).filter(
    ({ name, tasks }) => tasks.length >= MIN_SUPPORT && verdicts.includes(`skills/${name}: helped`),
  );
  if (kept.length === 0) return "<notes>No skill helped in several tasks, so the harness stays as it is.</notes>";
  yield kept.flatMap(({ name, skill }) => addSkill(name, skill));
  const notes = kept.map(({ name, tasks }) => `- skills/${name}: a new skill. Tasks: ${tasks.join(", ")}`);
  return `<notes>\n${notes.join("\n")}\n</notes>`;
}
