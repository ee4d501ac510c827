import { ErrorCode, NatsError } from "nats";
import type { Store } from "./connection.ts";
import { subjects } from "./names.ts";

const PING_TIMEOUT_MS = 3_000;
/** The beacon of a process that goes from one of a run's launches to the next, as a learning and an eval do. */
export const CONDUCTOR = "conductor";

/** Answers for a launch until the returned function is called, or the process dies. */
export async function lightBeacon({ nats }: Store, run: string, beacon: string): Promise<() => void> {
  const subscription = nats.subscribe(subjects.beacon(run, beacon), {
    callback: (error, ping) => error ?? ping.respond(),
  });
  await nats.flush();
  return () => subscription.unsubscribe();
}

/**
 * Whether any process is connected on behalf of a launch. A dead one is known at once, with no lease to wait out.
 * One that is connected but too busy to answer counts as alive.
 */
export async function isLit({ nats }: Store, run: string, beacon: string): Promise<boolean> {
  try {
    await nats.request(subjects.beacon(run, beacon), undefined, { timeout: PING_TIMEOUT_MS });
    return true;
  } catch (error) {
    if (!(error instanceof NatsError) || ![ErrorCode.NoResponders, ErrorCode.Timeout].includes(error.code as ErrorCode))
      throw error;
    return error.code === ErrorCode.Timeout;
  }
}

/** Answers for the run while `work` lasts, so that it is not taken for stopped between two launches. */
export async function conducting<Result>(store: Store, run: string, work: () => Promise<Result>): Promise<Result> {
  const leave = await lightBeacon(store, run, CONDUCTOR);
  return work().finally(leave);
}

export function isConducted(store: Store, run: string): Promise<boolean> {
  return isLit(store, run, CONDUCTOR);
}
