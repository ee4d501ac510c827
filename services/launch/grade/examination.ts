import { type AgentSettings, type Confinement, confinementOf, NO_AGENT } from "../../../events/agent.ts";
import { essenceOf } from "../../../events/checkout.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Exam, Question } from "../../../events/grade/events.ts";
import { gradeReason } from "../../../events/grade/reasons.ts";
import type { Reason } from "../../../events/reason.ts";
import { type Criterion, type GradedBy, gradedBy, type Rubric } from "../../../events/rubric.ts";
import { agentDigest } from "../../../machines/call-key.ts";
import { viewOf } from "../../roles/judge/question-text.ts";
import type { TaskRubric } from "../../tasks/task-source.ts";

const CHECK_TIMEOUT_SECONDS = 600;

export interface Judge {
  agent: AgentSettings;
  prompt: Digest;
}

/** How one task's outputs are graded. It holds none of the rubric's text, so that many fit in memory. */
export interface Examination {
  questions: Question[];
  /** Why there are none. */
  reason: Reason | null;
  /** `groups` has each criterion's group: those of one are shown the same work. */
  asked?: { rubric: Digest; by: GradedBy; agent: AgentSettings; check: Rubric["check"]; groups: number[] };
  regrade?: number;
}

/** It is the same whatever the judge's settings, and any worker can take it. */
const COMPARER: AgentSettings = {
  kind: NO_AGENT,
  env: [],
  timeoutSeconds: CHECK_TIMEOUT_SECONDS,
  maxTurns: 1,
  maxUsd: 0,
  sandbox: "auto",
};

/** With no program of its own, a check is a shell command. */
export function checkAgent(
  { mounts, ...confinement }: Confinement & Pick<AgentSettings, "mounts">,
  check?: Rubric["check"],
): AgentSettings {
  const program = { command: [check ? `./${check.program}` : "sh"], files: check?.folder };
  return {
    kind: "command",
    ...program,
    env: [],
    timeoutSeconds: CHECK_TIMEOUT_SECONDS,
    maxTurns: 1,
    maxUsd: 0,
    ...confinementOf(confinement),
    mounts,
  };
}

/** The most that these tasks need of a worker: the judge, a check's sandbox, or nothing. */
export function agentNeeded(examinations: Iterable<Examination>, judge: AgentSettings): AgentSettings {
  const ways = new Set([...examinations].flatMap(({ asked }) => asked?.by ?? []));
  if (ways.size === 0 || ways.has("rubric")) return judge;
  return ways.has("check") ? checkAgent(judge) : COMPARER;
}

/** What a check can see of the machine, which may change its score. A model's verdict stays, whatever is mounted. */
export function surroundingsOf({ sandbox, image, caps, mounts = [] }: AgentSettings): Digest {
  return digestOf([sandbox, sandbox === "none" ? [] : mounts.toSorted(), ...[image, caps].filter(Boolean)]);
}

function groupsOf(criteria: Criterion[]): number[] {
  const groups = new Map<string, number>();
  return criteria.map(viewOf).map((view) => {
    const group = groups.get(view) ?? groups.size;
    groups.set(view, group);
    return group;
  });
}

/** A weight is not part of a question, so changing one costs no call. */
export function examinationOf(rubric: Rubric | undefined, { agent, prompt }: Judge): Examination {
  const reason = whyUngradable(rubric);
  if (!rubric || reason) return { questions: [], reason };
  const { description, criteria, check, command, expected, patched, verified } = rubric;
  const asked = { rubric: digestOf(rubric), by: gradedBy(rubric), check, groups: groupsOf(criteria) };
  const single = (id: Digest, agent: AgentSettings) => ({
    questions: [{ id, weight: 1 }],
    reason,
    asked: { ...asked, agent },
  });
  if (asked.by === "expected") return single(digestOf({ expected }), COMPARER);
  if (verified) return single(digestOf({ verified }), COMPARER);
  if (patched) {
    const { checkout, timeoutSeconds, ...tests } = patched;
    const id = digestOf([command, essenceOf(checkout), tests, timeoutSeconds, surroundingsOf(agent)]);
    return single(id, { ...checkAgent(agent), timeoutSeconds });
  }
  if (asked.by === "check")
    return single(digestOf([check ?? command, surroundingsOf(agent)]), checkAgent(agent, check));
  const judge = [agentDigest(agent), prompt];
  const questions = criteria.map(({ weight, ...criterion }) => ({
    id: digestOf([criterion, description, judge]),
    weight,
  }));
  return { questions, reason, asked: { ...asked, agent } };
}

export function whyUngradable(rubric: Rubric | TaskRubric | undefined): Reason | null {
  if (!rubric) return gradeReason("no-rubric");
  if (rubric.problem) return gradeReason("bad-rubric", { problem: rubric.problem });
  return gradedBy(rubric) !== "rubric" || rubric.criteria.length > 0 ? null : gradeReason("no-criteria");
}

/** The same questions under the ids that they have in a regrade. */
export function inRegrade(examination: Examination, regrade: number | undefined): Examination {
  if (regrade === undefined) return examination;
  const questions = examination.questions.map(({ id, weight }) => ({ id: digestOf([id, regrade]), weight }));
  return { ...examination, questions, regrade };
}

/** Undefined where nothing can be asked. Criteria that say the same are one question. */
export function examOf({ questions, asked, regrade }: Examination, outputs: Digest[]): Exam | undefined {
  if (!asked) return undefined;
  const { rubric, agent, by, groups } = asked;
  const isJudged = by === "rubric";
  const distinct = new Map<Digest, Exam["questions"][number]>();
  for (const [index, { id }] of questions.entries()) {
    if (distinct.has(id)) continue;
    distinct.set(id, isJudged ? { id, criterion: index, group: groups[index] } : { id, criterion: null });
  }
  return { rubric, outputs, questions: [...distinct.values()], ...(!isJudged && { check: agent }), regrade };
}
