// What a seed runs: its tasks, its settings and its agents. The agents are scripted, so this shows wiring and no gain.
import type { Spend } from "../../events/agent.ts";
import type { Brief } from "../../events/briefs.ts";
import { digestOf, digestOfBytes } from "../../events/digest.ts";
import type { LaunchPins } from "../../events/launch.ts";
import type { Outcome } from "../../events/outcome.ts";
import { METHOD_VERSION, type Mode, type PinnedTask, PromptName, type Role } from "../../events/refine/terms.ts";
import type { Random } from "./world.ts";

export const MAX_USD = 1;
export const RETRY = { attempts: 3, delaySeconds: 0.05 };
export const LEASE_MS = 600;

/** All that a run's outputs and lessons may depend on. */
export interface Project {
  k: number;
  modes: Mode[];
  /** The domain of each task. */
  domains: string[];
  /** In the first task, every call of this role but the bases kills its worker. */
  deadlyRole: Role | null;
}

/** What may differ between the launches of a run. */
export interface Settings {
  budgetUsd: number | null;
  /** A prompt that is still to be edited. The edit opens new passes, perhaps while old calls are in flight. */
  draft: PromptName | null;
}

const SIZES: Omit<Project, "deadlyRole">[] = [
  { k: 1, modes: ["parallel"], domains: ["tax", "tax", "law"] },
  { k: 1, modes: ["sequential"], domains: ["tax", "tax", "tax"] },
  { k: 1, modes: ["parallel", "sequential"], domains: ["tax", "tax"] },
  { k: 2, modes: ["parallel"], domains: ["tax", "tax"] },
  { k: 2, modes: ["sequential"], domains: ["tax", "tax"] },
];

export function scenarioOf(random: Random): { project: Project; settings: Settings } {
  const deadlyRole = random.fraction() < 0.2 ? random.pick<Role>(["solver", "composer", "reflector"]) : null;
  const budgetUsd = random.fraction() < 0.5 ? random.between(1, 20) * MAX_USD : null;
  const draft = random.fraction() < 0.3 ? random.pick<PromptName>(["solve", "propose-domain", "reflect"]) : null;
  return { project: { ...random.pick(SIZES), deadlyRole }, settings: { budgetUsd, draft } };
}

export function tasksOf({ domains }: Project): PinnedTask[] {
  return domains.map((domain, index) => ({
    id: `${domain}/${index}`,
    domain,
    request: digestOf(["request", index]),
    input: digestOf(["input", index]),
  }));
}

export function pinsOf(project: Project, { budgetUsd, draft }: Settings): LaunchPins {
  const agent = {
    kind: "builtin" as const,
    env: [],
    timeoutSeconds: 60,
    maxTurns: 10,
    sandbox: "none",
    maxUsd: MAX_USD,
  };
  const prompts = PromptName.options.map((name) => [name, digestOf([name, name === draft])]);
  return {
    methodVersion: METHOD_VERSION,
    k: project.k,
    modes: project.modes,
    pool: "with-base",
    seed: null,
    tasks: digestOf(tasksOf(project)),
    rules: { deliverable: "files", answerKeyPaths: [], requiredPhrases: [], guidance: "" },
    harness: digestOfBytes("base harness"),
    prompts: Object.fromEntries(prompts),
    agents: { solver: agent, improver: agent, selector: agent },
    library: true,
    control: false,
    libraryName: null,
    retry: RETRY,
    leaseSeconds: LEASE_MS / 1000,
    domainsAtOnce: null,
    budgetUsd,
    keepStale: false,
  };
}

export function isDeadly(project: Project, task: string, { role, mode }: { role: Role; mode: string }): boolean {
  return role === project.deadlyRole && mode !== "base" && task.endsWith("/0");
}

/** A function of the whole brief, so that a call which read anything else changes every result after it. */
export function outcomeOf(brief: Brief): Outcome {
  const read = digestOf(brief);
  const made = (what: string) => digestOfBytes(what + read);
  switch (brief.role) {
    case "solver":
      return { kind: "rollout", trajectory: made("trajectory"), output: made("output"), delivered: true };
    case "selector": {
      const chosen = brief.candidates[digestOf(brief.candidates).charCodeAt(0) % brief.candidates.length];
      return { kind: "choice", id: chosen?.id ?? "", why: "the most complete" };
    }
    case "reflector":
      return { kind: "lesson", entry: made("lesson") };
    default:
      return { kind: "edit", harness: made("harness"), problems: [], notes: made("notes") };
  }
}

/** Often the maximum, which is what tries the cap. Sixteenths add up exactly. */
export function spendOf(random: Random): Spend {
  const usd = (Math.min(random.between(1, 24), 16) / 16) * MAX_USD;
  return { usd, unknown: false, inputTokens: random.between(1, 10_000), outputTokens: 1 };
}
