// A simulation that cannot fail shows nothing. Each test breaks one safeguard, in this process only, and must be caught.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { callMachine } from "../../machines/call.ts";
import { Offering } from "../../services/coordinator/offering.ts";
import { MemoryLog } from "./server.ts";
import { simulate } from "./simulate.ts";

const MAX_SEEDS = 200;
const { guards } = callMachine.implementations;

async function traced(seed) {
  const lines = [];
  const { failure } = await simulate(seed, (line) => lines.push(line.split("\n")[0]));
  return { failure, lines };
}

/** Finds a seed that fails while `owner[name]` is replaced, and shows that it replays and that the break is its cause. */
async function expectCaught(owner, name, broken, invariant) {
  const whole = owner[name];
  assert.ok(whole, `${name} is gone`);
  owner[name] = broken;
  let seed = 1;
  try {
    while (seed < MAX_SEEDS && !(await simulate(seed)).failure) seed++;
    const first = await traced(seed);
    assert.is(first.failure?.split(":")[0], invariant);
    assert.equal(await traced(seed), first);
  } finally {
    owner[name] = whole;
  }
  assert.is((await simulate(seed)).failure, undefined);
}

test("a fence that hears a replaced attempt is caught", async () => {
  await expectCaught(guards, "holdsLease", () => true, "the fence holds");
});

test("a fence that grants an old attempt again is caught", async () => {
  await expectCaught(guards, "isNextAttempt", () => true, "the fence holds");
});

test("a call that may kill workers for ever is caught", async () => {
  await expectCaught(guards, "lostTooOften", () => false, "losses are bounded");
});

test("a call that is given up at its first loss is caught", async () => {
  await expectCaught(guards, "lostTooOften", () => true, "no call is given up early");
});

test("a log that appends without its condition is caught", async () => {
  const { append } = MemoryLog.prototype;
  function unconditional(task, bytes) {
    return append.call(this, task, bytes, this.lastSeq(task));
  }
  await expectCaught(MemoryLog.prototype, "append", unconditional, "whole chains");
});

test("a coordinator that never offers a lost offer again is caught", async () => {
  await expectCaught(Offering.prototype, "forgetMissing", async () => {}, "it ends once faults stop");
});

test.run();
