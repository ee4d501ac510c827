import { lstat, readFile } from "node:fs/promises";
import { z } from "zod";
import { type Price, type Spend, UNKNOWN_SPEND, Usd } from "../../../events/agent.ts";
import { ifMissing, jsonIn } from "../../base/failures.ts";
import { logFailure } from "../../base/logger.ts";
import { spendOf } from "../spend.ts";

const MAX_USAGE_BYTES = 65_536;

const Count = z.int().nonnegative().nullish();
const Usage = z.object({ usd: Usd.nullish(), inputTokens: Count, outputTokens: Count });

/** What a command agent says it spent. A report that is absent or cannot be true counts as unknown, never as free. */
export async function readUsage(path: string, price: Price | undefined): Promise<Spend> {
  const usage = await parseUsage(path).catch(logFailure("warn", "a command agent's usage file is unusable"));
  if (!usage || (usage.usd ?? usage.inputTokens ?? usage.outputTokens ?? null) === null) return UNKNOWN_SPEND;
  const spend = spendOf({ input: usage.inputTokens ?? 0, output: usage.outputTokens ?? 0 }, price);
  return typeof usage.usd === "number" ? { ...spend, usd: usage.usd, unknown: false } : spend;
}

async function parseUsage(path: string): Promise<z.infer<typeof Usage> | undefined> {
  const file = await lstat(path).catch(ifMissing);
  if (!file?.isFile() || file.size > MAX_USAGE_BYTES) return undefined;
  return Usage.parse(jsonIn(new TextDecoder().decode(await readFile(path))));
}
