import { rowNeeding, type Source } from "./audit.ts";
import { addSkill, type Context, readContext, slipsAt, sourceIn, startingRun, subfolders, under } from "./context.ts";
import type { Briefing, Turns } from "./conversation.ts";
import { PRACTICES } from "./practices.ts";
import { repairing } from "./repair.ts";
import { NOT_UNDERSTOOD } from "./request.ts";
import { MULTIPLE_FILES, practiceSkill, readingSkill, type Skill } from "./skills.ts";

/** A slip that a run made, where it shows, and the skill that would prevent it. */
interface Finding {
  name: string;
  trace: string;
  skill: Skill;
}

type Examination = (slips: string[], source: Source, rollout: string) => Finding[];

const EVIDENCE = /^(rollouts|deliverables|library)\/|^pool\/c\d+\/(rollout\.md|deliverables\/)/;

export function proposeInvariant({ prompt }: Briefing): Turns<string> {
  return repairing(prompt) ?? propose(unreadFiles);
}

export function proposeDomain({ prompt }: Briefing): Turns<string> {
  return repairing(prompt) ?? propose(mishandledRows);
}

const unreadFiles: Examination = (slips, { files }, rollout) => {
  if (!slips.includes(MULTIPLE_FILES)) return [];
  const unread = files.map(({ name }) => name).filter((name) => !rollout.includes(`input/${name}"`));
  return [{ name: MULTIPLE_FILES, trace: `never read ${unread.join(" or ")}`, skill: readingSkill() }];
};

const mishandledRows: Examination = (slips, source) =>
  PRACTICES.filter(({ name }) => slips.includes(name)).map((practice) => ({
    name: practice.name,
    trace: `took ${rowNeeding(practice, source)} at face value`,
    skill: practiceSkill(practice),
  }));

function* propose(examine: Examination): Turns<string> {
  const context = yield* readContext(EVIDENCE);
  const source = sourceIn(context);
  if (!source) return NOT_UNDERSTOOD;
  const run = startingRun(context);
  const findings = examine(slipsAt(context, run.deliverables, source), source, context.get(run.rollout) ?? "");
  if (findings.length === 0) return `<notes>Nothing that ${run.label} did calls for a change of this kind.</notes>`;

  const edits = findings.map(({ name, trace, skill }) => {
    const lesson = lessonHolding(context, name);
    const origin = lesson ? `Copied \`${name}\` from the lesson of ${lesson.task}` : `Wrote \`${name}\``;
    return { calls: addSkill(name, lesson?.skill ?? skill), note: `${origin}: ${run.label} ${trace}.` };
  });
  yield edits.flatMap(({ calls }) => calls);
  return `<notes>\n${edits.map(({ note }) => note).join("\n")}\n</notes>`;
}

/** An earlier task's copy of the skill, if that task's reflector found that it helped. */
function lessonHolding(context: Context, name: string): { task: string; skill: Skill } | undefined {
  for (const entry of subfolders(context, "library")) {
    const lesson = context.get(`library/${entry}/lesson.md`) ?? "";
    const task = /^# Lesson from (.+)$/m.exec(lesson)?.[1];
    const skill = under(context, `library/${entry}/harness/skills/${name}`);
    if (task && skill.size > 0 && lesson.includes(`skills/${name}: helped`)) return { task, skill };
  }
  return undefined;
}
