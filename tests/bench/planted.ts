// `npm run planted` prints the planted world's table of docs/statistics.md. Not part of CI.
import { talliesOf } from "../learn-world/rates.ts";

const SEEDS = 200;
const ON_OFFER = {
  Nothing: { gain: 0, trueRules: 1 },
  "+20 points, in one rule": { gain: 0.2, trueRules: 1 },
  "+20 points, over three rules": { gain: 0.2, trueRules: 3 },
};

const print = (cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);
const share = (count: number) => `${count} (${((count / SEEDS) * 100).toFixed(1)}%)`;

const head = [
  "To learn",
  "By",
  "`better`",
  "`unchanged`",
  "A harmful rule was distilled",
  "`better`, with a harmful rule",
];
print([...head, "`better`, with one task's rule"]);
console.log(`|${"---|".repeat(head.length + 1)}`);
for (const [name, onOffer] of Object.entries(ON_OFFER)) {
  const tallies = await talliesOf({ ...onOffer, train: 40, test: 40 }, SEEDS, ["grades", "selector"]);
  for (const { by, better, unchanged, harmDistilled, harmKept, specificKept } of tallies)
    print([name, by, share(better), unchanged, harmDistilled, harmKept, specificKept]);
}
