import { Counter, Gauge, type Registry } from "prom-client";
import { attemptId } from "../../../events/call-events.ts";
import type { LoggedMessage } from "../../../events/message.ts";
import { AGENT_OF_ROLE, WorkRole } from "../../../events/role.ts";
import { isEvent } from "../../../events/task-events.ts";
import { logFailure } from "../../base/logger.ts";
import type { StoredRun } from "../../store/journal/stored-run.ts";
import { offers } from "../../store/work.ts";

import { attemptMetrics } from "./attempts.ts";

/** Gives the function that counts what a launch logs, until the function which that gives is called. */
export function launchMetrics(registry: Registry) {
  const registers = [registry];
  const attempts = attemptMetrics(registry, "harness2");
  const live = new Map<string, StoredRun>();
  const lost = new Counter({
    name: "harness2_leases_lost_total",
    help: "Attempts whose worker fell silent.",
    labelNames: ["role"],
    registers,
  });
  // A rate needs a zero to start from, and the first loss is the one to alert on.
  for (const role of WorkRole.options) lost.inc({ role }, 0);

  /** It is read anew at each scrape, and has only the launches that are live. */
  function gauge(
    name: string,
    help: string,
    read: (run: StoredRun, channel: string) => Promise<[WorkRole | undefined, number][]>,
  ): void {
    const metric: Gauge<"run" | "role"> = new Gauge({
      ...{ name: `harness2_${name}`, help, labelNames: ["run", "role"] as const, registers },
      async collect() {
        const readings = await Promise.all(
          [...live].map(async ([run, each]) => ({ run, values: await read(each, run) })),
        );
        metric.reset();
        for (const { run, values } of readings)
          for (const [role, value] of values) metric.set({ run, ...(role && { role }) }, value);
      },
    });
  }

  gauge("queue_depth", "Attempts that wait for a worker.", async ({ store, scope }, channel) => {
    const roles = WorkRole.options.filter((role) => AGENT_OF_ROLE[role] in scope.pins.agents);
    const counts = await Promise.all(
      roles.map((role) => offers.count(store, channel, role).catch(logFailure("debug", "a queue was not counted"))),
    );
    return roles.flatMap((role, index): [WorkRole, number][] =>
      counts[index] === undefined ? [] : [[role, counts[index]]],
    );
  });
  gauge("calls_in_flight", "Attempts that a worker holds.", async ({ record }) => [
    [undefined, record.ledger.inFlight.size],
  ]);
  gauge("run_spend_dollars", "All that a live run has spent.", async ({ record }) => [
    [undefined, record.ledger.total.usd],
  ]);
  gauge("run_budget_dollars", "A live run's budget.", async ({ scope: { pins } }) =>
    pins.budgetUsd === null ? [] : [[undefined, pins.budgetUsd]],
  );

  return (run: StoredRun, channel: string): (() => void) => {
    const claimedAt = new Map<string, number>();
    function count({ task, events, time }: LoggedMessage): void {
      if (task === null) return;
      for (const event of events) {
        if (!isEvent(event, "call.claimed", "call.reported", "call.refused", "call.lost")) continue;
        const id = attemptId({ task, ...event });
        const since = claimedAt.get(id);
        const role = run.record.tasks.get(task)?.pass?.calls.get(event.call)?.role;
        claimedAt.delete(id);
        if (event.type === "call.claimed") claimedAt.set(id, time);
        else if (!role) continue;
        else if (event.type === "call.lost") lost.inc({ role });
        else if (event.type === "call.refused") attempts.addSpend(role, event.spend);
        else attempts.add({ ...event, role, seconds: since && Math.max(time - since, 0) / 1000 });
      }
    }
    live.set(channel, run);
    run.journal.on("message", count);
    return () => {
      live.delete(channel);
      run.journal.off("message", count);
    };
  };
}
