import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 25;
const DEFAULT_LIMIT_MS = 60_000;

/** Polls until the condition gives something truthy, and returns that. */
export async function until<T>(
  condition: () => T | Promise<T>,
  what = String(condition),
  limitMs = DEFAULT_LIMIT_MS,
): Promise<NonNullable<T>> {
  const deadline = Date.now() + limitMs;
  while (Date.now() < deadline) {
    const value = await condition();
    if (value) return value;
    await sleep(POLL_MS);
  }
  throw new Error(`Waited ${limitMs / 1000} s in vain for ${what}`);
}
