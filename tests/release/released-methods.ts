// The stored runs of `eval` and `learn`, and how each was launched.
import { join, resolve } from "node:path";
import type { Client } from "../../services/client/index.ts";

export const FORMAT_2 = resolve("tests/release/format-2");

const EVAL = ["eval", "--harness", "careful", "--against", "harness", "--repeats", "1"];
const evaluation = (client: Client) => client.evaluation();

export const STORED_RUNS = [
  { run: "eval-by-grades", args: [...EVAL, "--fail-on", "worse"], read: evaluation },
  { run: "eval-by-selector", args: [...EVAL, "--by", "selector"], read: evaluation },
  {
    run: "learn",
    args: ["learn", "--split-file", "split.json", "--repeats", "1", "--candidates", "2"],
    read: (client: Client) => client.learning(),
  },
].map((stored) => ({
  ...stored,
  archive: join(FORMAT_2, `${stored.run}.tar.gz`),
  recorded: join(FORMAT_2, `${stored.run}.json`),
}));
