// `npm run simulate -- --seeds 10000` tries many seeds; `--seed N` replays one and prints all that happens in it.
import { Command, Option } from "commander";
import { wholeNumber } from "../support/flags.ts";
import { wholeLearning } from "./learn/simulate.ts";
import { describeFailure, oneMethod, simulate, simulateMany } from "./simulate.ts";

const MAX_FAILURES_SHOWN = 20;
const SEEDS_PER_PROGRESS_LINE = 500;

const { seed, seeds, from, learn } = new Command("npm run simulate --")
  .option("--seeds <count>", "try so many seeds", wholeNumber, 500)
  .option("--from <seed>", "the first of them, so that processes can share the work", wholeNumber, 1)
  .addOption(new Option("--seed <seed>", "replay one seed, with a trace").argParser(wholeNumber).conflicts("seeds"))
  .option("--learn", "run whole learnings")
  .parse()
  .opts<{ seed?: number; seeds: number; from: number; learn?: true }>();
const subject = learn ? wholeLearning : oneMethod;

if (seed) {
  const { failure } = await simulate(seed, console.log, subject);
  console.log(failure ? `Seed ${seed} broke "${failure}"` : `Seed ${seed} held every invariant`);
  process.exitCode = failure ? 1 : 0;
} else {
  let failed = 0;
  const { failures, reached } = await simulateMany(
    seeds,
    (trial) => {
      if (trial.failure && ++failed <= MAX_FAILURES_SHOWN) console.log(describeFailure(trial, subject));
      if (trial.seed % SEEDS_PER_PROGRESS_LINE === 0) console.log(`Up to seed ${trial.seed}, ${failed} failed`);
    },
    subject,
    from,
  );
  console.log("Seeds in which each thing happened:");
  for (const [name, count] of [...reached].sort()) console.log(`${String(count).padStart(8)}  ${name}`);
  console.log(`${seeds - failures.length} of ${seeds} seeds held every invariant`);
  process.exitCode = failures.length > 0 ? 1 : 0;
}
