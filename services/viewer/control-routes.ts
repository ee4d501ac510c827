// The only routes that change anything. They exist only with `--allow-control`, and the guard lets no other POST in.

import type { HttpBindings } from "@hono/node-server";
import type { Hono } from "hono";
import { LRUCache } from "lru-cache";
import { z } from "zod";
import { Mode } from "../../events/refine/terms.ts";
import { UserError } from "../base/user-error.ts";
import { ACCESS_ROLES } from "../store/access/permissions.ts";
import type { Store } from "../store/connection.ts";
import { isForbidden, serverProblem } from "../store/errors.ts";
import { beaconsOf, litOf } from "./beacons.ts";
import type { Controls } from "./controls.ts";
import type { WatchedRuns } from "./watched-runs.ts";

const MAX_KEPT_RUNS = 100;

const OfRun = z.object({ run: z.string().min(1) });
const OfLesson = z.object({ task: z.string().min(1), mode: Mode });

const actionsOf = (controls: Controls) => ({
  pause: (run: string) => controls.pause(run),
  cancel: (run: string) => controls.cancel(run),
  resume: (run: string, query: Record<string, string>) => controls.resume(run, query.budgetUsd),
  retire(run: string, query: unknown) {
    const { task, mode } = OfLesson.parse(query);
    return controls.retire(run, task, mode);
  },
});
export type Action = keyof ReturnType<typeof actionsOf>;

/** Said before anything is tried, since a resume would first complain of missing keys. The server has the last word. */
function refusalFor({ user }: Store): string | undefined {
  if (!ACCESS_ROLES.some((role) => role === user && role !== "coordinator")) return undefined;
  return `This viewer has the ${user}'s credentials, which cannot change a run. Start "harness2 ui --allow-control" with the coordinator's.`;
}

export function controlQueries(runs: WatchedRuns, controls: Controls | undefined) {
  const lastLit = new LRUCache<string, string[]>({ max: MAX_KEPT_RUNS });
  return {
    /** Null where nothing may be changed. */
    async controls(query: unknown) {
      if (!controls) return null;
      const { run } = OfRun.parse(query);
      const { store } = await runs.find(run);
      // Finding the beacons reads logs, so a live run's are kept.
      let lit = await litOf(store, run, lastLit.get(run) ?? []);
      if (lit.length === 0) lit = await litOf(store, run, await beaconsOf(store, run));
      lastLit.set(run, lit);
      return { isBusy: lit.length > 0, refusal: refusalFor(store), ...controls.standingOf(run) };
    },
    async resumption(query: unknown) {
      if (!controls) throw new UserError('This viewer only reads. Start it with "harness2 ui --allow-control".');
      return controls.forecast(OfRun.parse(query).run);
    },
  };
}

export function routeControls(app: Hono<{ Bindings: HttpBindings }>, runs: WatchedRuns, controls: Controls): void {
  for (const [name, act] of Object.entries(actionsOf(controls))) {
    app.post(`/api/control/${name}`, async (context) => {
      const query = context.req.query();
      const { run } = OfRun.parse(query);
      const problem = refusalFor((await runs.find(run)).store);
      if (problem) return context.json({ problem }, 403);
      try {
        await act(run, query);
      } catch (error) {
        if (!(error instanceof UserError || isForbidden(error))) throw error;
        return context.json({ problem: serverProblem(error) }, isForbidden(error) ? 403 : 409);
      }
      return context.json({ done: name });
    });
  }
}
