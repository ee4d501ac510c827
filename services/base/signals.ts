import { once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

/** A controller that also aborts with any of `parents`. Its signal takes any number of listeners. */
export function following(...parents: (AbortSignal | undefined)[]): AbortController {
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  for (const parent of parents) {
    if (parent?.aborted) controller.abort();
    parent?.addEventListener("abort", () => controller.abort(), { signal });
  }
  return controller;
}

/** Waits, and resolves to false if `signal` aborted first. */
export function rest(ms: number, signal: AbortSignal): Promise<boolean> {
  return sleep(ms, true, { signal }).catch(() => false);
}

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
