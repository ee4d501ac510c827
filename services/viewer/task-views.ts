import { REFINE } from "../../events/refine/terms.ts";
import { UserError } from "../base/user-error.ts";
import { methodOf } from "../decisions/methods.ts";
import { type AttemptHistory, costOfCall, historyOf, type PassHistory } from "../projections/refine/history.ts";
import { plannedBases, plannedControl, plannedRounds } from "../projections/refine/shape.ts";
import { sumOf } from "../projections/spend.ts";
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
  const calls = pass.calls.map((call) => ({
    ...call,
    attempts: call.attempts.map((attempt) => asShown(attempt, isRunning)),
    cost: costOfCall(call),
  }));
  const plan = pass.method === REFINE.name ? planOf(pass) : NO_PLAN;
  return { ...pass, plan, calls, cost: sumOf(calls.map(({ cost }) => cost)) };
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
  const isRunning = isOpen && isUnderWay((await statusAt(run, at)).status);
  return {
    task: pinned,
    method: scopes[0]?.pins.method.name,
    isRunning,
    generations: passes.map(({ generation }) => generation),
    passNames: passNames(run, passes),
    pass: pass && withPlanAndCosts(pass, isRunning),
    /** The time of the task's last event so far. */
    time: messages.at(-1)?.time ?? 0,
  };
}
