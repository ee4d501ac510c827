import { test } from "uvu";
import * as assert from "uvu/assert";
import { simulate } from "./simulate.ts";

const SEEDS = 3;

async function traced(seed: number) {
  const lines = [];
  const { failure } = await simulate(seed, (line) => lines.push(line));
  return { failure, lines };
}

test("a seed holds every invariant, and gives the same trace each time", async () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    const first = await traced(seed);
    assert.is(first.failure, undefined);
    assert.equal(await traced(seed), first);
  }
});

test.run();
