import { z } from "zod";
import { AGENT_OF_ROLE, WorkRole } from "../../events/role.ts";
import { list, wholeNumber, word } from "../base/parsing/fields.ts";
import { DEFAULT_CONCURRENCY, MAX_CONCURRENCY, parseFlags } from "../launch/settings/run-options.ts";
import { awaitWorkStreams } from "../store/access/work-streams.ts";
import { type WorkerSignals, work } from "../worker/worker.ts";
import type { Session } from "./session.ts";

const WorkerFlags = z.object({
  concurrency: wholeNumber(1, MAX_CONCURRENCY).default(DEFAULT_CONCURRENCY),
  roles: list(word([...WorkRole.options, "improver"])).optional(),
});

export type WorkOptions = z.input<typeof WorkerFlags> & Partial<WorkerSignals> & { onReady?(): void };

export async function workForAll(session: Session, { drain, abort, onReady, ...flags }: WorkOptions): Promise<void> {
  const { concurrency, roles: named } = parseFlags(WorkerFlags, flags);
  const isImprover = (role: WorkRole) => AGENT_OF_ROLE[role] === "improver";
  const isNamed = (role: WorkRole) => named?.includes(role) || (isImprover(role) && named?.includes("improver"));
  const roles = named && WorkRole.options.filter(isNamed);
  const { agentOf, location, notice, warn, repositories } = session;
  const onAttempt = (await session.metrics()).ofWorker().add;
  const store = await session.store();
  if (!(await awaitWorkStreams(store, notice, drain, abort))) return;
  onReady?.();
  await work(
    store,
    { concurrency, roles, agentOf, environment: location.environment, warn, repositories, onAttempt },
    { drain, abort },
  );
}
