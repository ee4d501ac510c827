// A call's wallet, clock and patience, by themselves.
import { setImmediate as nextTurn } from "node:timers/promises";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { CallClock } from "../../services/agents/call-clock.ts";
import { MAX_LOST_REQUESTS, Patience } from "../../services/agents/patience.ts";
import { endingOf, refusalOf, stallFault } from "../../services/agents/provider-fault.ts";
import { Wallet } from "../../services/agents/wallet.ts";
import { hurryWaits } from "./builtin-calls.ts";

/** A dollar for 1,000 output tokens. */
const price = { input: 0, output: 1_000 };
const { signal } = new AbortController();
const waits = hurryWaits();
const clocks = [];
let nowMs = 0;
performance.now = () => nowMs;
test.after.each(() => clocks.splice(0).map((clock) => clock.close()));

function newClock(settings = {}) {
  clocks.push(new CallClock({ timeoutSeconds: 100, ...settings }, signal));
  return clocks.at(-1);
}

const newWallet = (settings, askForSlice = undefined) => new Wallet({ settings, askForSlice }, newClock());
const limitOf = (hold) => hold && [hold.outputTokens, hold.byMoney];

test("a hold limits an answer only when the money does not buy the longest one", async () => {
  const limit = async (maxUsd, wanted) => limitOf(await newWallet({ price, maxUsd }).hold(10, wanted));
  assert.equal(await limit(200), [undefined, false]);
  assert.equal(await limit(50), [50_000, true]);
  assert.equal(await limit(50, 900), [900, false]);
  assert.is(await limit(0.2), undefined);
  const wallet = newWallet({ price, maxUsd: 50 });
  wallet.noteLimitRefused(50_000);
  assert.equal(limitOf(await wallet.hold(10)), [undefined, false]);
});

test("a request waits for the money that another holds", async () => {
  const wallet = newWallet({ price, maxUsd: 3 });
  const first = await wallet.hold(10, 2_000);
  const second = wallet.hold(10, 2_000);
  assert.is(await Promise.race([second, nextTurn("waiting")]), "waiting");
  first.charge({ input: 10, output: 500 });
  assert.equal(limitOf(await second), [2_000, false]);
  assert.equal([wallet.spend.usd, wallet.spend.unknownAtMostUsd], [0.5, 2]);
});

test("a lost request counts at its most, cache writes and long-context rates included, and warns nobody", async () => {
  const longContext = [{ aboveTokens: 100, input: 2_000, output: 0 }];
  const wallet = newWallet({ price: { input: 1_000, output: 0, longContext }, maxUsd: 3 });
  (await wallet.hold(1_000, 10)).chargeUnreported();
  assert.equal([wallet.spend.usd, wallet.spend.unknownAtMostUsd, wallet.shareLeft], [0, 2.5, 1]);
  assert.is(await wallet.hold(1_000, 10), undefined);
});

test("with no price, a request under way is unknown spend, and a refused one is none", async () => {
  const wallet = newWallet({});
  const hold = await wallet.hold(10);
  assert.ok(wallet.spend.unknown);
  hold.release();
  assert.not.ok(wallet.spend.unknown);
});

test("a slice is renewed when it runs short, also after one request for it failed", async () => {
  const needs = [];
  const answers = [() => Promise.reject(new Error("no store")), () => 5, () => undefined];
  const wallet = newWallet({ price }, async (need) => needs.push(need) && answers.shift()());
  assert.is(await wallet.hold(10, 4_000).catch(({ message }) => message), "no store");
  (await wallet.hold(10, 4_000)).charge({ input: 10, output: 1_000 });
  (await wallet.hold(10, 4_000)).charge({ input: 10, output: 1_000 });
  assert.is(await wallet.hold(10, 4_000), undefined);
  assert.equal([needs.length, needs[2]], [3, { usedUsd: 2, leastUsd: 2 + 0.256, wantedUsd: 7 }]);
  assert.is(wallet.endingWhenEmpty.failure, "budget");
});

test("the clock gives each moment of failed requests back once, however they overlap", () => {
  const clock = newClock();
  const after = (seconds, act) => {
    nowMs += seconds * 1000;
    return act();
  };
  const outer = after(5, () => clock.watchRequest());
  const inner = after(8, () => clock.watchRequest());
  after(1, () => inner.end("failed"));
  after(1, () => outer.end("failed"));
  after(1, () => outer.end("failed"));
  const answered = clock.watchRequest();
  after(4, () => answered.end("answered"));
  assert.is(clock.secondsLeft, 90);
});

test("past the deadline, a silent request may yet be excused, and one that sounds is stopped", () => {
  for (const [finish, isStopped] of [
    [(watch) => watch.end("failed"), false],
    [(watch) => watch.end("answered"), true],
    [(watch) => watch.heard(), true],
  ]) {
    const clock = newClock();
    const watch = clock.watchRequest();
    nowMs += 101_000;
    finish(watch);
    assert.is(clock.signal.aborted, isStopped);
    watch.end("answered");
  }
});

test("patience is brief before the first answer, and then lasts to its limit", async () => {
  const waitsFor = async (fault, hasAnswered, limitSeconds = 50) => {
    const patience = new Patience(newClock(), limitSeconds);
    if (hasAnswered) patience.noteAnswer();
    const faults = [fault];
    while (await patience.outwait(faults, signal)) faults.push(fault);
    return waits.splice(0);
  };
  const http = (statusCode, responseHeaders) => refusalOf({ statusCode, message: "", responseHeaders });
  assert.equal(await waitsFor(http(529), false), [0.25, 0.75, 2]);
  assert.equal(await waitsFor(http(529), true), [0.25, 0.75, 2, 4, 8, 15, 15]);
  assert.equal(await waitsFor(http(429, { "retry-after": "20" }), false), []);
  assert.equal(await waitsFor(http(429, { "retry-after": "20" }), true), [20, 20]);
  assert.equal(await waitsFor(http(400), true), []);
  const stall = stallFault(newClock({ idleSeconds: 9 }).silence);
  const afterLosses = await waitsFor(stall, true, 600);
  assert.equal(
    [afterLosses.length, afterLosses.reduce((sum, seconds) => sum + seconds) > 60],
    [MAX_LOST_REQUESTS - 1, true],
  );
  const { outage, message } = endingOf(stall, { provider: "openai", name: "m" });
  assert.equal([outage, /9 s.*raise idleSeconds/.test(message)], ["likely", true]);
});

test("a silence cut short by the call's time limit names that setting", () => {
  assert.match(stallFault(newClock({ timeoutSeconds: 20 }).silence).message, /20 s.*raise timeoutSeconds/);
});

test.run();
