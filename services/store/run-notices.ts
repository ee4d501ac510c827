// How a reader learns of a run that it does not follow yet. A notice is a run's name, and is not stored.
import type { Store } from "./connection.ts";
import { subjects } from "./names.ts";

/** Says that a run was launched, judged, imported or deleted, or was changed outside a launch. */
export function announceRun({ nats }: Store, run: string): void {
  nats.publish(subjects.runs, run);
}

/** Until the signal aborts. `onRefusal` is for a server whose permissions lack the subject. */
export function hearOfRuns(
  { nats }: Store,
  signal: AbortSignal,
  hear: (run: string) => void,
  onRefusal: (error: Error) => void,
): void {
  if (signal.aborted) return;
  const subscription = nats.subscribe(subjects.runs, {
    callback: (error, notice) => (error ? onRefusal(error) : hear(notice.string())),
  });
  signal.addEventListener("abort", () => subscription.unsubscribe());
}

/** Resolves when the server answers a ping. The mark is another after a reconnection, which may have lost notices. */
export async function connectionMark({ nats }: Store): Promise<string> {
  await nats.flush();
  return `${nats.info?.server_id} ${nats.info?.client_id}`;
}
