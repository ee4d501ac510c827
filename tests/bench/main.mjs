import { availableParallelism, cpus, loadavg, totalmem } from "node:os";
import { Command } from "commander";
import { MEASURES } from "./measures.mjs";

const names = Object.keys(MEASURES);
const command = new Command("npm run bench --")
  .description("Measures the engine, with stand-ins for agents. It exits 1 if a ratio is out of reach.")
  .argument("[measures...]", names.join(", "))
  .option("--repeats <n>", "samples for each median (default: 3, and 2 for peers)", Number)
  .option(
    "--scale <share>",
    "does only this share of the work, to try a measure; the aims are for all of it",
    Number,
    1,
  )
  .parse();
const chosen = command.args.length > 0 ? command.args : names;
const { repeats, scale } = command.opts();
const repeatsOf = (measure) => repeats ?? (measure === "peers" ? 2 : 3);
if (chosen.some((name) => !names.includes(name) || !(repeatsOf(name) >= 1)) || !(scale > 0 && scale <= 1))
  command.help({ error: true });

const memory = `${Math.round(totalmem() / 1e9)} GB`;
console.log(
  `${availableParallelism()} x ${cpus()[0]?.model}, ${memory}, Node ${process.version}, load ${loadavg()[0]}`,
);
for (const measure of chosen) {
  console.log(`${measure}: --repeats ${repeatsOf(measure)} --scale ${scale}`);
  const rows = await MEASURES[measure]({ repeats: repeatsOf(measure), scale });
  for (const { name, unit, ours, against, ratio, atMost = Infinity, atLeast = 0 } of rows) {
    const holds = ratio <= atMost && ratio >= atLeast;
    const reach = atLeast > 0 ? `at least ${atLeast}` : atMost < Infinity ? `at most ${atMost}` : "no target";
    const sides = [ours, against].map((value) => `${value.toFixed(1)} ${unit}`.padStart(14)).join("");
    console.log(`${holds ? "ok  " : "MISS"} ${name.padEnd(56)}${sides}${ratio.toFixed(2).padStart(8)}  ${reach}`);
    if (!holds) process.exitCode = 1;
  }
}
