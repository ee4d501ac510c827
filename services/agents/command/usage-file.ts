import { lstat, readFile } from "node:fs/promises";
import type { z } from "zod";
import { type Price, type Spend, UNKNOWN_SPEND } from "../../../events/agent.ts";
import { ClaimedTokens, ClaimedUsd } from "../../base/claimed-spend.ts";
import { ifMissing, jsonIn } from "../../base/failures.ts";
import { Mapping } from "../../base/parsing/mapping.ts";
import { messageOf } from "../../base/user-error.ts";
import { spendOf } from "../spend.ts";

const MAX_USAGE_BYTES = 65_536;

export interface Usage {
  spend: Spend;
  /** Why some or all of the file was passed over. */
  problem?: string;
}

/** What a command agent says it spent. What is absent or cannot be true counts as unknown, never as free. */
export function readUsage(path: string, price: Price | undefined): Promise<Usage> {
  return fieldsIn(path).then(
    (fields) => usageOf(fields, price),
    (error: unknown) => ({ spend: UNKNOWN_SPEND, problem: messageOf(error) }),
  );
}

async function fieldsIn(path: string): Promise<Record<string, unknown>> {
  const file = await lstat(path).catch(ifMissing);
  if (!file) return {};
  if (!file.isFile() || file.size > MAX_USAGE_BYTES) throw new Error("it is not a small, regular file");
  const fields = Mapping.safeParse(jsonIn(new TextDecoder().decode(await readFile(path)))).data;
  if (!fields) throw new Error("it is not a JSON object");
  return fields;
}

function usageOf(fields: Record<string, unknown>, price: Price | undefined): Usage {
  const unusable: string[] = [];
  function figure(name: string, schema: z.ZodType<number>): number | undefined {
    const { data, error } = schema.nullish().safeParse(fields[name]);
    if (error) unusable.push(name);
    return data ?? undefined;
  }
  const usd = figure("usd", ClaimedUsd);
  const [input, output] = [figure("inputTokens", ClaimedTokens), figure("outputTokens", ClaimedTokens)];
  const problem = unusable.length > 0 ? `it has no usable number for ${unusable.join(" or ")}` : undefined;
  const priced = spendOf({ input: input ?? 0, output: output ?? 0 }, price);
  if (usd !== undefined) return { spend: { ...priced, usd, unknown: false }, problem };
  const isWhole = !problem && (input ?? output) !== undefined;
  return { spend: isWhole ? priced : { ...priced, unknown: true }, problem };
}
