import { Counter, Histogram, type Registry } from "prom-client";
import type { Spend } from "../../../events/agent.ts";
import type { Outcome } from "../../../events/outcome.ts";
import type { WorkRole } from "../../../events/role.ts";

const SECONDS = [0.1, 0.5, 1, 5, 15, 30, 60, 120, 300, 600, 1_200, 2_400, 3_600];

export interface EndedAttempt {
  role: WorkRole;
  outcome: Outcome;
  spend: Spend;
  /** Undefined when its start was not seen. */
  seconds: number | undefined;
}

function endingOf(outcome: Outcome): string {
  if (outcome.kind === "failed") return outcome.failure;
  return outcome.kind === "rollout" && outcome.stoppedAt ? "stopped" : "answered";
}

/** A coordinator and a worker count the same attempts, so each has its own prefix. No label names the run: runs come and go. */
export function attemptMetrics(registry: Registry, prefix: string) {
  const of = <Label extends string>(name: string, help: string, ...labelNames: Label[]) => ({
    name: `${prefix}_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const calls = new Counter(of("calls_total", "Attempts that ended.", "role", "ending"));
  const usd = new Counter(of("spend_dollars_total", "What attempts are known to have cost.", "role"));
  const unpriced = new Counter(of("unpriced_calls_total", "Attempts that may have cost more than is known.", "role"));
  const tokens = new Counter(of("tokens_total", "Tokens that attempts used.", "role", "kind"));
  const time = new Histogram({
    ...of("call_duration_seconds", "From an attempt's start to its result.", "role"),
    buckets: SECONDS,
  });

  function addSpend(role: WorkRole, spend: Spend): void {
    usd.inc({ role }, spend.usd);
    unpriced.inc({ role }, Number(spend.unknown));
    tokens.inc({ role, kind: "input" }, spend.inputTokens);
    tokens.inc({ role, kind: "output" }, spend.outputTokens);
  }

  function add({ role, outcome, spend, seconds }: EndedAttempt): void {
    calls.inc({ role, ending: endingOf(outcome) });
    addSpend(role, spend);
    if (seconds !== undefined) time.observe({ role }, seconds);
  }

  return { add, addSpend };
}
