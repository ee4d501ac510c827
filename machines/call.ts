import { assign, setup } from "xstate";
import type { RetryPolicy } from "../events/launch.ts";
import type { FailedOutcome, Outcome } from "../events/outcome.ts";
import type { EngineTaskEvent } from "../events/task-events.ts";
import { type Timed, type Wanting, wanting } from "./wants.ts";

/** A call that has taken this many workers down with it, in one launch, is given up. */
export const MAX_LOSSES = 4;
/** Rate limits are not the call's fault, so they have their own, larger allowance. */
export const MAX_RATE_LIMITS = 8;
const MAX_BACKOFF_SECONDS = 300;
const MAX_RETRY_AFTER_SECONDS = 3600;

interface CallInput {
  generation: number;
  call: string;
  retry: RetryPolicy;
}

export interface CallContext extends CallInput {
  /** The latest claim's number, which is the fence. */
  attempt: number;
  failures: number;
  rateLimits: number;
  losses: number;
  notBefore: number;
  outcome: Outcome;
}

function failureIn(outcome: Outcome): FailedOutcome | undefined {
  return outcome.kind === "failed" ? outcome : undefined;
}

function afterBackoff({ retry, outcome }: CallContext, earlier: number, time: number): number {
  const backoff = Math.min(retry.delaySeconds * 2 ** earlier, MAX_BACKOFF_SECONDS);
  const asked = Math.min(failureIn(outcome)?.retryAfterSeconds ?? 0, MAX_RETRY_AFTER_SECONDS);
  return time + Math.ceil(Math.max(backoff, asked) * 1000);
}

const LOST: Outcome = { kind: "failed", failure: "error", message: `its worker was lost ${MAX_LOSSES} times` };
const { wantsEvent } = wanting<EngineTaskEvent, never>();
const ending = wantsEvent<CallContext>(({ generation, call, outcome }) => ({
  type: "call.ended",
  generation,
  call,
  outcome,
}));

/** One call to an agent, through all its attempts. */
export const callMachine = setup({
  types: {} as { input: CallInput; context: CallContext; events: Timed<EngineTaskEvent>; meta: Wanting<CallContext> },
  guards: {
    isNextAttempt: ({ context, event }) => "attempt" in event && event.attempt === context.attempt + 1,
    holdsLease: ({ context, event }) => "attempt" in event && event.attempt === context.attempt,
    answered: ({ context }) => context.outcome.kind !== "failed",
    interrupted: ({ context }) => failureIn(context.outcome)?.failure === "interrupted",
    needsPerson: ({ context }) => ["credentials", "disk-full"].includes(failureIn(context.outcome)?.failure ?? ""),
    mayOutwaitRateLimit: ({ context }) =>
      failureIn(context.outcome)?.failure === "rate-limit" && context.rateLimits + 1 < MAX_RATE_LIMITS,
    mayRetry: ({ context }) => {
      const failed = failureIn(context.outcome);
      // A second try would spend the same money or turns to reach the same limit.
      const mayGoBetter = failed?.failure === "error" || failed?.stoppedAt === "timeoutSeconds";
      return mayGoBetter && context.failures + 1 < context.retry.attempts;
    },
    lostTooOften: ({ context }) => context.losses >= MAX_LOSSES,
  },
  actions: {
    raiseFence: assign(({ context }) => ({ attempt: context.attempt + 1 })),
    keepOutcome: assign(({ event }) => ("outcome" in event ? { outcome: event.outcome } : {})),
    countLoss: assign(({ context }) => ({ losses: context.losses + 1, outcome: LOST })),
    countFailure: assign(({ context, event }) => ({
      failures: context.failures + 1,
      notBefore: afterBackoff(context, context.failures, event.time),
    })),
    countRateLimit: assign(({ context, event }) => ({
      rateLimits: context.rateLimits + 1,
      notBefore: afterBackoff(context, context.rateLimits, event.time),
    })),
    forgiveLosses: assign({ losses: 0 }),
  },
}).createMachine({
  id: "call",
  context: ({ input }) => ({
    ...input,
    attempt: 0,
    failures: 0,
    rateLimits: 0,
    losses: 0,
    notBefore: 0,
    outcome: LOST,
  }),
  initial: "new",
  on: { "pass.kept": { actions: "forgiveLosses" } },
  states: {
    new: {
      on: { "call.requested": "waiting", "call.reused": { target: "reused", actions: "keepOutcome" } },
    },
    waiting: {
      meta: { wants: ({ notBefore }) => [{ kind: "worker", notBefore }] },
      on: { "call.claimed": { guard: "isNextAttempt", target: "running", actions: "raiseFence" } },
    },
    running: {
      on: {
        "call.reported": { guard: "holdsLease", target: "reported", actions: "keepOutcome" },
        "call.lost": { guard: "holdsLease", target: "lost", actions: "countLoss" },
      },
    },
    reported: {
      always: [
        { guard: "answered", target: "answered" },
        { guard: "interrupted", target: "waiting" },
        { guard: "needsPerson", target: "blocked" },
        { guard: "mayOutwaitRateLimit", target: "waiting", actions: "countRateLimit" },
        { guard: "mayRetry", target: "waiting", actions: "countFailure" },
        { target: "failed" },
      ],
    },
    lost: { always: [{ guard: "lostTooOften", target: "failed" }, { target: "waiting" }] },
    blocked: {
      meta: { wants: ({ outcome }) => [{ kind: "pause", message: failureIn(outcome)?.message ?? "" }] },
      on: { "pass.kept": { target: "waiting", actions: "forgiveLosses" } },
    },
    reused: { meta: ending, on: { "call.ended": "ended" } },
    answered: { meta: ending, on: { "call.ended": "ended" } },
    failed: { meta: ending, on: { "call.ended": "ended" } },
    ended: { type: "final" },
  },
});
