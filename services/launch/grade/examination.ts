import type { AgentSettings } from "../../../events/agent.ts";
import { type Digest, digestOf } from "../../../events/digest.ts";
import type { Question } from "../../../events/grade/events.ts";
import type { Rubric } from "../../../events/rubric.ts";
import { agentDigest } from "../../../machines/call-key.ts";
import { type GradeRecord, verdictId } from "../../projections/grade/record.ts";
import { deliveriesOf } from "../../projections/refine/deliveries.ts";
import type { RunRecord } from "../../projections/run-record.ts";
import type { Scope } from "../../projections/scope.ts";
import { standingPass } from "../../projections/summary.ts";
import type { Gap } from "./inquiry.ts";

const CHECK_TIMEOUT_SECONDS = 600;

export interface Judge {
  agent: AgentSettings;
  prompt: Digest;
}

/** How one task's outputs are graded. It holds none of the rubric's text, so that many fit in memory. */
export interface Examination {
  questions: Question[];
  problem: string | null;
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
  if (!rubric) return { questions: [], problem: "the task has no rubric or check" };
  const { description, criteria, check, problem } = rubric;
  if (problem || (!check && criteria.length === 0))
    return { questions: [], problem: problem ?? "its rubric has no criteria" };
  const judge = [agentDigest(agent), prompt];
  const questions = check
    ? [{ id: digestOf(check), weight: 1 }]
    : criteria.map(({ weight, ...criterion }) => ({ id: digestOf([criterion, description, judge]), weight }));
  const asked = { rubric: digestOf(rubric), agent: check ? checkAgent(agent, check) : agent, isCheck: Boolean(check) };
  return { questions, problem: null, asked };
}

/** The verdicts that are missing, task by task. An output that several arms delivered is judged once. */
export function* gapsIn(
  { record, scope }: { record: RunRecord; scope: Scope },
  grades: GradeRecord,
  examinations: Map<string, Examination>,
  prompt: Digest,
): Generator<Gap> {
  for (const pinned of scope.tasks) {
    const task = pinned.id;
    const pass = standingPass(record, scope, pinned);
    const { questions = [], asked } = examinations.get(task) ?? {};
    if (!pass || !asked) continue;
    const seen = new Set<string>();
    for (const output of [...deliveriesOf(pass).values()].flatMap(({ outputs }) => outputs)) {
      if (output === null) continue;
      for (const [index, question] of questions.entries()) {
        const call = verdictId(task, output, question);
        if (seen.has(call) || typeof grades.verdicts.get(call) === "number") continue;
        seen.add(call);
        const criterion = asked.isCheck ? null : index;
        yield {
          call,
          agent: asked.agent,
          brief: { role: "judge", task, output, rubric: asked.rubric, criterion, prompt },
        };
      }
    }
  }
}
