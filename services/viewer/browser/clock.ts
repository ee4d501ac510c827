import { useEffect, useState } from "preact/hooks";
import { param } from "./address.ts";

const TICK_MS = 1_000;

/** The time now, renewed each second. It is 0 for what has stopped, and in the past. */
export function useClock(isRunning: boolean): number {
  const isTicking = isRunning && param("at") === undefined;
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = isTicking ? setInterval(() => tick(Date.now()), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [isTicking]);
  return isTicking ? Date.now() : 0;
}
