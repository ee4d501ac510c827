export const MAX_RESTARTS = 5;
const WINDOW_MS = 60_000;

/** Gives a function to ask before each restart. It refuses a crash loop, but not rare crashes over a long life. */
export function restartLimit(): () => boolean {
  let restarts: number[] = [];
  return () => {
    const now = performance.now();
    restarts = [...restarts.filter((time) => now - time < WINDOW_MS), now];
    return restarts.length <= MAX_RESTARTS;
  };
}
