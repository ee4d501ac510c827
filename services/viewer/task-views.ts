import type { AttemptRef } from "../../events/call-events.ts";
import type { CompareInputs } from "../../events/compare/events.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { upcomingOf } from "../../machines/compare/task-context.ts";
import { UserError } from "../base/user-error.ts";
import { methodOf } from "../decisions/methods.ts";
import { meaningOf, nextStepAfter, nextStepsOf } from "../projections/next-steps.ts";
import {
  type AttemptHistory,
  costOfCall,
  historyOf,
  type PassHistory,
  problemOf,
} from "../projections/refine/history.ts";
import { plannedBases, plannedControl, plannedRounds } from "../projections/refine/shape.ts";
import { chargeForLost, sumOf } from "../projections/spend.ts";
import { heartbeats } from "../store/work.ts";
import { adviceAt } from "./advice-views.ts";
import { passNames } from "./launch-views.ts";
import { isUnderWay, statusAt } from "./run-views.ts";
import type { WatchedRun } from "./watched-run.ts";

/** A process that was killed logged no end for its attempts. */
function asShown(attempt: AttemptHistory, isRunning: boolean) {
  return { ...attempt, status: attempt.status === "running" && !isRunning ? ("interrupted" as const) : attempt.status };
}

const NO_PLAN: ReturnType<typeof planOf> = { bases: [], samples: [], rounds: { parallel: [], sequential: [] } };

function planOf({ inputs }: PassHistory) {
  const rounds = { parallel: plannedRounds(inputs, "parallel"), sequential: plannedRounds(inputs, "sequential") };
  const bases = plannedBases(inputs).map(({ label }) => label);
  const samples = plannedControl(inputs).flatMap(({ role, label }) =>
    role === "solver" && !bases.includes(label) ? label : [],
  );
  return { bases, samples, rounds };
}

function withPlanAndCosts(pass: PassHistory, isRunning: boolean) {
  const calls = pass.calls.map((call) => {
    const attempts = call.attempts.map((attempt) => asShown(attempt, isRunning));
    const cutOff = attempts.filter(({ status }) => status === "interrupted").map(({ maxUsd }) => chargeForLost(maxUsd));
    const cost = sumOf([costOfCall(call), ...cutOff]);
    return { ...call, attempts, cost, problem: problemOf(call.outcome), nextStep: nextStepAfter(call) ?? null };
  });
  const plan = pass.method === REFINE.name ? planOf(pass) : NO_PLAN;
  const costOf = (some: typeof calls) => sumOf(some.map(({ cost }) => cost));
  return {
    ...pass,
    plan,
    calls,
    /** How the ids of the calls begin that a heat makes for its later candidates. */
    upcoming: upcomingOf(pass.inputs as unknown as CompareInputs).map(({ side }) => side),
    cost: costOf(calls),
    newCost: costOf(calls.filter(({ reusedFrom }) => reusedFrom === null)),
    meaning: meaningOf(pass.status) ?? null,
    nextSteps: nextStepsOf(pass.status, calls),
  };
}

/** One pass over a task as it stood at an event: the one asked for, or else the latest. */
export async function task(run: WatchedRun, at: number, id: string, generation?: number) {
  const scopes = [await run.scopeAt(at), await run.scopeAt(run.seqAt())];
  const messages = await run.messagesOf(id, at);
  const passes = historyOf(messages, methodOf);
  const pass = passes.find((pass) => pass.generation === generation) ?? passes.at(-1);
  const pinned = pass?.inputs.task ?? scopes.map(({ taskById }) => taskById.get(id)).find(Boolean);
  if (!pinned) throw new UserError(`Run "${run.log.run}" has no task "${id}".`);
  const isOpen = pass !== undefined && pass === passes.at(-1) && !pass.status;
  const { status } = await statusAt(run, at);
  const isRunning = isOpen && isUnderWay(status);
  // The passes of a method's parts follow each other, and all count.
  const isReplaced = pass && pass !== passes.at(-1) && !run.timeline.launches.some(({ pins }) => pins.partOf);
  return {
    task: pinned,
    replacedBy: (isReplaced && passes.at(-1)?.generation) || null,
    method: scopes[0]?.pins.method.name,
    isRunning,
    ...(isOpen ? await adviceAt(run, at, status) : { unserved: [], next: null }),
    generations: passes.map(({ generation }) => generation),
    passNames: passNames(run, passes),
    pass: pass && withPlanAndCosts(pass, isRunning),
    /** The time of the task's last event so far. */
    time: messages.at(-1)?.time ?? 0,
  };
}

/** What an attempt has sent, which the log holds only once it has ended. Until then its worker's heartbeat says. */
export async function sent(run: WatchedRun, { task, generation, call, attempt }: AttemptRef) {
  const pass = historyOf(await run.messagesOf(task, run.seqAt()), methodOf).find(
    (pass) => pass.generation === generation,
  );
  const found = pass?.calls.find(({ id }) => id === call)?.attempts.find((one) => one.attempt === attempt);
  return { sent: (found && (found.sent ?? (await heartbeats.sentUnder(run.store, found)))) ?? null };
}
