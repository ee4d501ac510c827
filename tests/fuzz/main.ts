// `npm run fuzz -- [targets] --seconds 120 --seed 1` feeds changed samples to the parsers. `--inputs 1` replays a seed.
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Argument, Command } from "commander";
import { counted, startOf } from "../../services/base/wording.ts";
import { wholeNumber } from "../support/flags.ts";
import { fuzz, moduleOf } from "./fuzz.ts";
import { TARGETS } from "./target.ts";

const MAX_SHOWN_CHARS = 2_000;

const command = new Command("npm run fuzz --")
  .addArgument(new Argument("[targets...]", "all, if none is named").choices(TARGETS))
  .option("--seconds <count>", "processor time for each target", wholeNumber, 30)
  .option("--seed <seed>", "that of the first input", wholeNumber, 1)
  .option("--inputs <count>", "stop after this many", wholeNumber)
  .parse();

for (const target of command.args.length > 0 ? command.args : TARGETS) {
  const findings = await fuzz({ module: moduleOf(target), ...command.opts<{ seed: number }>() });
  if ("outcomes" in findings) {
    const outcomes = Object.entries(findings.outcomes).sort();
    const total = outcomes.reduce((sum, [, count]) => sum + count, 0);
    console.log(`${target}: no fault in ${counted(total, "input")}`);
    for (const [outcome, count] of outcomes) console.log(`${String(count).padStart(9)}  ${outcome}`);
    continue;
  }
  const { seed, name, bytes, why } = findings.failed;
  const file = join(mkdtempSync(join(tmpdir(), "harness2-fault-")), name);
  writeFileSync(file, bytes);
  console.log(`${target}: seed ${seed} failed\n${startOf(why, MAX_SHOWN_CHARS)}`);
  if (!bytes.includes(0)) console.log(`Input: ${JSON.stringify(startOf(String(bytes), MAX_SHOWN_CHARS))}`);
  console.log(`All ${counted(bytes.length, "byte")} are in ${file}`);
  console.log(`Again: npm run fuzz -- ${target} --seed ${seed} --inputs 1`);
  process.exitCode = 1;
}
