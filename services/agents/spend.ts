import { z } from "zod";
import type { Price, Spend } from "../../events/agent.ts";

export const TOKENS_PER_PRICE = 1_000_000;

export interface Tokens {
  /** Cached tokens included. */
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

const Count = z.int().nonnegative();
/** Every request has input, so an input of 0 means that the server does not count tokens. */
export const ReportedTokens = z.object({
  input: Count.positive(),
  output: Count,
  cacheRead: Count.optional(),
  cacheWrite: Count.optional(),
});

export function spendOf({ input, output, cacheRead = 0, cacheWrite = 0 }: Tokens, price: Price | undefined): Spend {
  const counts = { inputTokens: input, outputTokens: output };
  if (!price) return { ...counts, usd: 0, unknown: true };
  const cost =
    Math.max(0, input - cacheRead - cacheWrite) * price.input +
    cacheRead * (price.cacheRead ?? price.input) +
    cacheWrite * (price.cacheWrite ?? price.input) +
    output * price.output;
  return { ...counts, usd: cost / TOKENS_PER_PRICE, unknown: false };
}
