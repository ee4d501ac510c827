import type { SplitOptions } from "../../client/index.ts";
import type { Invocation } from "../invocation.ts";
import { show } from "../terminal.ts";
import { withClient } from "../with-client.ts";

export async function main({ global, flags, operands: [file = "split.json"] }: Invocation<SplitOptions>) {
  const split = await withClient(global, (client) => client.split(file, flags));
  show(global, split, [
    `Wrote ${split.file}: ${split.train.length} in train and ${split.test.length} in test, by seed ${split.seed}.`,
    "To run one half, give run this file with --split-file, and --split train or --split test.",
  ]);
}
