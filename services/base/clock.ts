/** Time as a coordinator meets it, so that a simulation can give it its own. */
export interface Clock {
  /** Milliseconds since 1970. It may jump. */
  now(): number;
  /** Milliseconds since some fixed moment. It never jumps. */
  elapsedMs(): number;
  /** With no delay, `act` comes at the end of this turn of the event loop. Gives the function that calls it off. */
  after(ms: number, act: () => void): () => void;
}

export const realClock: Clock = {
  now: () => Date.now(),
  elapsedMs: () => performance.now(),
  after(ms, act) {
    if (ms < 1) return clearImmediate.bind(null, setImmediate(act));
    return clearTimeout.bind(null, setTimeout(act, ms));
  },
};
