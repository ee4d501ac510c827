// How a launch is handed to a long-lived coordinator. It is only a nudge: those also find live launches in the log.
import { ErrorCode, NatsError } from "nats";
import type { Store } from "./connection.ts";
import { subjects } from "./names.ts";

const ADOPT_TIMEOUT_MS = 60_000;

/** Answers each request once `adopt` has resolved, until the returned function is called. */
export async function offerAdoption({ nats }: Store, adopt: () => Promise<void>): Promise<() => void> {
  const subscription = nats.subscribe(subjects.adopt, {
    callback: (error, request) => error ?? void adopt().then(() => request.respond()),
  });
  await nats.flush();
  return () => subscription.unsubscribe();
}

/** Resolves to true when a long-lived coordinator has taken on every live launch, and to false if there is none. */
export async function askForAdoption({ nats }: Store): Promise<boolean> {
  try {
    await nats.request(subjects.adopt, undefined, { timeout: ADOPT_TIMEOUT_MS });
    return true;
  } catch (error) {
    const unanswered: string[] = [ErrorCode.NoResponders, ErrorCode.Timeout];
    if (error instanceof NatsError && unanswered.includes(error.code)) return false;
    throw error;
  }
}
