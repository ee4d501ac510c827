import type { AgentSettings } from "../../../events/agent.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Exam, Question } from "../../../events/grade/events.ts";
import { gradeReason } from "../../../events/grade/reasons.ts";
import type { Reason } from "../../../events/reason.ts";
import type { Rubric } from "../../../events/rubric.ts";
import { agentDigest } from "../../../machines/call-key.ts";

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
  asked?: { rubric: Digest; agent: AgentSettings; isCheck: boolean };
}

export function checkAgent({ sandbox, mounts }: AgentSettings, check?: Rubric["check"]): AgentSettings {
  const program = { command: [`./${check?.program ?? "check"}`], files: check?.folder };
  return {
    kind: "command",
    ...program,
    env: [],
    timeoutSeconds: CHECK_TIMEOUT_SECONDS,
    maxTurns: 1,
    maxUsd: 0,
    sandbox,
    mounts,
  };
}

/** A weight is not part of a question, so changing one costs no call. */
export function examinationOf(rubric: Rubric | undefined, { agent, prompt }: Judge): Examination {
  if (!rubric) return { questions: [], reason: gradeReason("no-rubric") };
  const { description, criteria, check, problem } = rubric;
  if (problem) return { questions: [], reason: gradeReason("bad-rubric", { problem }) };
  if (!check && criteria.length === 0) return { questions: [], reason: gradeReason("no-criteria") };
  const judge = [agentDigest(agent), prompt];
  const questions = check
    ? [{ id: digestOf(check), weight: 1 }]
    : criteria.map(({ weight, ...criterion }) => ({ id: digestOf([criterion, description, judge]), weight }));
  const asked = { rubric: digestOf(rubric), agent: check ? checkAgent(agent, check) : agent, isCheck: Boolean(check) };
  return { questions, reason: null, asked };
}

/** Undefined where nothing can be asked. Criteria that say the same are one question. */
export function examOf({ questions, asked }: Examination, outputs: Digest[]): Exam | undefined {
  if (!asked) return undefined;
  const { rubric, agent, isCheck } = asked;
  const distinct = questions
    .map(({ id }, index) => ({ id, criterion: isCheck ? null : index }))
    .filter(({ id }, index) => questions.findIndex((other) => other.id === id) === index);
  return { rubric, outputs, questions: distinct, ...(isCheck && { check: agent }) };
}
