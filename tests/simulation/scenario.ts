// What a seed runs: its method, tasks, settings and agents. The agents are scripted, so this shows wiring and no gain.

import type { Spend } from "../../events/agent.ts";
import { encode } from "../../events/codec.ts";
import { COMPARE } from "../../events/compare/terms.ts";
import { digestOf, digestOfBytes } from "../../events/digest.ts";
import { GRADE } from "../../events/grade/events.ts";
import type { Outcome } from "../../events/outcome.ts";
import { type Mode, PromptName, REFINE, TRIAGE } from "../../events/refine/terms.ts";
import type { WorkRole } from "../../events/role.ts";
import type { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { compareMethod } from "../../services/projections/compare/method.ts";
import { answerOf } from "../../services/projections/grade/grades.ts";
import { gradeMethod } from "../../services/projections/grade/method.ts";
import type { Method } from "../../services/projections/method.ts";
import { refineMethod } from "../../services/projections/refine/method.ts";
import type { RunRecord } from "../../services/projections/run-record.ts";
import type { Learning } from "./learn/scenario.ts";
import type { Random } from "./world.ts";

export const RUN = "simulated";
export const MAX_USD = 1;
export const RETRY = { attempts: 3, delaySeconds: 0.05 };
const LEASE_SECONDS = 0.6;
const SPENT_BEFORE_GRADING_USD = 0.5;

/** All that a run's results may depend on. */
export interface Project {
  /** The domain of each task. */
  domains: string[];
  /** For refine. */
  shape?: { k: number; modes: Mode[]; thrifty?: { audits: boolean } };
  /** For grade. */
  exam?: { outputs: number; criteria: number; groups?: number };
  /** For compare. */
  duel?: { repeats: number; by: "grades" | "selector" };
  /** For learn, whose tasks and pins are in learn/scenario.ts. */
  learning?: Learning;
  /** In the first task, every call of this role but the bases kills its worker. */
  deadlyRole: WorkRole | null;
}

/** What may differ between the launches of a run. */
export interface Settings {
  budgetUsd: number | null;
  /** A prompt that is still to be edited. The edit opens new passes, perhaps while old calls are in flight. */
  draft: string | null;
  /** The agents have no `maxUsd`, and take the budget in slices. */
  sliced?: boolean;
}

const SIZES: Omit<Project, "deadlyRole">[] = [
  { shape: { k: 1, modes: ["parallel"] }, domains: ["tax", "tax", "law"] },
  { shape: { k: 1, modes: ["sequential"] }, domains: ["tax", "tax", "tax"] },
  { shape: { k: 1, modes: ["parallel", "sequential"] }, domains: ["tax", "tax"] },
  { shape: { k: 2, modes: ["parallel"] }, domains: ["tax", "tax"] },
  { shape: { k: 2, modes: ["sequential"] }, domains: ["tax", "tax"] },
  { shape: { k: 1, modes: ["parallel", "sequential"], thrifty: { audits: true } }, domains: ["tax", "tax", "tax"] },
  { shape: { k: 2, modes: ["sequential"], thrifty: { audits: true } }, domains: ["tax", "tax", "law"] },
  { exam: { outputs: 2, criteria: 2 }, domains: ["all", "all", "all", "all"] },
  { exam: { outputs: 1, criteria: 5, groups: 2 }, domains: ["all", "all", "all"] },
  { duel: { repeats: 2, by: "selector" }, domains: ["tax", "tax", "law"] },
];

export function methodIn({ exam, duel }: Project): Method {
  return duel ? compareMethod : exam ? gradeMethod : refineMethod;
}

export function scenarioOf(random: Random): { project: Project; settings: Settings } {
  const size = random.pick(SIZES);
  const roles: WorkRole[] = size.exam
    ? ["judge"]
    : size.duel
      ? ["solver", "selector"]
      : ["solver", "composer", "reflector"];
  const prompts = size.exam ? ["judge"] : size.duel ? ["solve", "compare"] : ["solve", "propose-domain", "reflect"];
  const deadlyRole = random.fraction() < 0.2 ? random.pick(roles) : null;
  const budgetUsd = random.fraction() < 0.5 ? random.between(1, 20) * MAX_USD : null;
  const draft = random.fraction() < 0.3 ? random.pick(prompts) : null;
  return {
    project: { ...size, deadlyRole },
    settings: { budgetUsd, draft, sliced: budgetUsd !== null && random.fraction() < 0.5 },
  };
}

/** What every launch pins, whatever its method. */
export function termsOf({ budgetUsd, sliced }: Settings) {
  const limits = { timeoutSeconds: 60, maxTurns: 10, maxUsd: sliced ? undefined : MAX_USD };
  return {
    agent: { kind: "builtin", env: [], sandbox: "none", ...limits },
    terms: { retry: RETRY, leaseSeconds: LEASE_SECONDS, domainsAtOnce: null, budgetUsd, keepStale: false },
  };
}

export function launchOf({ domains, shape, exam, duel }: Project, settings: Settings) {
  const { agent, terms } = termsOf(settings);
  const { draft } = settings;
  const promptOf = (name: string) => digestOf([name, name === draft]);
  const numbers = (length: number) => Array.from({ length }, (_, index) => index);
  const tasks = domains.map((domain, index) => ({
    id: `${domain}/${index}`,
    domain,
    request: digestOf(["request", index]),
    input: digestOf(["input", index]),
    exam: exam && {
      rubric: digestOf(["rubric", index]),
      outputs: numbers(exam.outputs).map((output) => digestOf(["output", output])),
      questions: numbers(exam.criteria).map((criterion) => ({
        id: digestOf([criterion, promptOf("judge")]),
        criterion,
        ...(exam.groups && { group: criterion % exam.groups }),
      })),
    },
  }));
  const common = { tasks: digestOf(tasks), ...terms };
  const rules = { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" };
  if (duel) {
    const entrants = ["candidate", "baseline"].map((side) => ({ side, harness: digestOfBytes(side), draw: 0 }));
    const unread = { described: [], draws: {}, fresh: false, confidence: 0.9, failOn: null, selector: agent };
    const prompts = { solve: promptOf("solve"), compare: promptOf("compare") };
    return {
      pins: {
        ...common,
        ...duel,
        ...unread,
        method: COMPARE,
        entrants,
        rules,
        prompts,
        agents: { solver: agent, selector: agent },
      },
      tasks,
    };
  }
  const own = exam
    ? {
        method: GRADE,
        prompts: { judge: promptOf("judge") },
        agents: { judge: agent },
        spentElsewhereUsd: SPENT_BEFORE_GRADING_USD,
      }
    : {
        ...{
          method: REFINE,
          ...shape,
          pool: "with-base",
          seed: null,
          library: true,
          control: false,
          libraryName: null,
        },
        rules,
        harness: digestOfBytes("base harness"),
        prompts: Object.fromEntries(PromptName.options.map((name) => [name, promptOf(name)])),
        agents: { solver: agent, improver: agent, selector: agent },
      };
  return { pins: { ...common, ...own }, tasks };
}

/** What an undisturbed run must agree on: each task's status, and its verdicts or its choices and lessons. */
export function resultsOf(project: Project, record: RunRecord) {
  return launchOf(project, { budgetUsd: null, draft: null }).tasks.map(({ id, exam }) => {
    const { status, modes, compared } = record.tasks.get(id).pass;
    const verdicts = exam?.outputs.map((output) =>
      exam.questions.map((question) => answerOf(record, id, output, question.id)?.score),
    );
    return [
      status,
      verdicts,
      compared?.outputs,
      compared?.signs,
      project.shape?.modes.map((mode) => [modes[mode]?.selection?.chosen, modes[mode]?.ending?.lesson]),
    ];
  });
}

export function isDeadly(project: Project, task: string, { role, mode }: { role: WorkRole; mode?: string }): boolean {
  return role === project.deadlyRole && mode !== "base" && task.endsWith("/0");
}

/** A distiller whose every attempt fails. */
export function isDoomed({ learning }: Project, { label }: { label?: string }): boolean {
  return label !== undefined && label === learning?.failing;
}

/** A function of the whole brief, so that a call which read anything else changes every result after it. */
export function outcomeOf(brief, { stored }: MemoryBlobs): Outcome {
  const read = digestOf(brief);
  const put = (value: unknown) => stored.set(digestOf(value), encode(value)) && digestOf(value);
  const folder = (path: string) => put([{ path, digest: put(read), size: read.length, executable: false }]);
  switch (brief.role) {
    case "solver":
      return { kind: "rollout", trajectory: put(read), output: folder("output"), delivered: true };
    case "selector": {
      const chosen = brief.candidates[digestOf(brief.candidates).charCodeAt(0) % brief.candidates.length];
      const triage = brief.label === TRIAGE && { refine: Number.parseInt(read.slice(0, 4), 16) % 3 > 0 };
      return { kind: "choice", id: chosen.id, why: "the most complete", ...triage };
    }
    case "reflector": {
      const { task, mode, adoption } = brief;
      const texts = { label: adoption.label, why: adoption.why, edits: "", cue: "", lesson: read, evidence: "" };
      return {
        kind: "lesson",
        entry: put({ task: task.id, domain: task.domain, mode, harness: folder("adopted"), ...texts }),
      };
    }
    case "judge":
      return { kind: "verdict", score: Number.parseInt(read.slice(0, 4), 16) / 0xffff };
    default: {
      // Some edits come to the same harness, which a thrifty pass rolls out once, and a later one then changes nothing.
      const isCommon = Number.parseInt(read.slice(0, 4), 16) % 2 === 0;
      const common = put([{ path: "harness", digest: put("common"), size: 6, executable: false }]);
      return { kind: "edit", harness: isCommon ? common : folder("harness"), problems: [], notes: put(read) };
    }
  }
}

/** Often the maximum, which is what tries the cap. Sixteenths add up exactly. */
export function spendOf(random: Random): Spend {
  const usd = (Math.min(random.between(1, 24), 16) / 16) * MAX_USD;
  return { usd, unknown: false, inputTokens: random.between(1, 10_000), outputTokens: 1 };
}
