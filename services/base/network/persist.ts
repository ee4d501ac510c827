import { type Clock, realClock } from "../clock.ts";
import { rest } from "../signals.ts";
import { UserError } from "../user-error.ts";

/** In a row, with nothing gained. */
export const MAX_SETBACKS = 6;
/** Twice the window of Hugging Face's rate limit. */
export const MAX_ASKED_WAIT_SECONDS = 600;

/** A failure that may pass. */
export class Setback extends UserError {
  constructor(
    message: string,
    readonly detail: { askedSeconds?: number; hasGained?: boolean } = {},
  ) {
    super(message);
  }
}

export interface Patience {
  signal: AbortSignal;
  notice(line: string): void;
  clock?: Clock;
}

/** Tries again after each setback, and says so. */
export async function persist<Result>(
  attempt: () => Promise<Result>,
  { signal, notice, clock = realClock }: Patience,
): Promise<Result> {
  for (let setbacks = 0; ; ) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof Setback)) throw error;
      setbacks = error.detail.hasGained ? 0 : setbacks + 1;
      const seconds = error.detail.askedSeconds ?? 2 ** setbacks - 1;
      if (seconds > MAX_ASKED_WAIT_SECONDS)
        throw new UserError(`${error.message}, and asks for a wait of ${seconds} s`);
      if (setbacks === MAX_SETBACKS) throw error;
      notice(`${error.message}; going on ${seconds > 0 ? `in ${seconds} s` : "at once"}`);
      await rest(seconds * 1000, signal, clock);
      signal.throwIfAborted();
    }
  }
}
