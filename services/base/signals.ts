import { once, setMaxListeners } from "node:events";
import { realClock } from "./clock.ts";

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
export function rest(ms: number, signal: AbortSignal, clock = realClock): Promise<boolean> {
  if (signal.aborted) return Promise.resolve(false);
  return new Promise((resolve) => {
    const end = () => {
      callOff();
      signal.removeEventListener("abort", end);
      resolve(!signal.aborted);
    };
    const callOff = clock.after(ms, end);
    signal.addEventListener("abort", end);
  });
}

export async function aborted(signal: AbortSignal): Promise<void> {
  if (!signal.aborted) await once(signal, "abort");
}
