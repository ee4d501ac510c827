import { test } from "uvu";
import * as assert from "uvu/assert";
import { byRequest, runBuiltin, USD_PER_REQUEST } from "./builtin-calls.ts";

const LIST = { tool: "list" };
const DONE = { text: "Done." };
const PAID_ONCE = { usd: USD_PER_REQUEST, unknown: false, inputTokens: 1000, outputTokens: 50 };
const MODELS = ["anthropic/x", "openai/x", "google/x", "vertex/x", "openai-compatible/x"];

/** Retries wait, so the cases of one test run side by side. */
function forEachModel(script, check) {
  return Promise.all(MODELS.map(async (model) => check(await runBuiltin(script(), { settings: { model } }), model)));
}

for (const [what, refusal] of Object.entries({
  "an expired login": { status: 401 },
  "an exhausted quota": { status: 429, code: "insufficient_quota" },
  "an empty balance": { status: 400, message: "Your credit balance is too low" },
})) {
  test(`${what} is a credentials failure, is not retried, and keeps the spend`, async () => {
    await forEachModel(
      () => [LIST, refusal],
      ({ ending, spend, requests }, model) =>
        assert.equal([ending.failure, requests.length, spend], ["credentials", 2, PAID_ONCE], model),
    );
  });
}

test("a long Retry-After is handed back with the spend", async () => {
  await forEachModel(
    () => [LIST, { status: 429, headers: { "retry-after": "90" } }],
    ({ ending, spend, requests }, model) =>
      assert.equal(
        [ending.failure, ending.retryAfterSeconds, requests.length, spend],
        ["rate-limit", 90, 2, PAID_ONCE],
        model,
      ),
  );
});

test("Retry-After may be a date, and a quota that names a wait is a rate limit", async () => {
  const headers = { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() };
  const { ending } = await runBuiltin([{ status: 429, headers, message: "You exceeded your current quota" }]);
  assert.equal([ending.failure, Math.ceil(ending.retryAfterSeconds / 600)], ["rate-limit", 6]);
});

test("a wait that would pass the deadline is a rate limit, not a timeout", async () => {
  const { ending } = await runBuiltin([LIST, { status: 429, headers: { "retry-after": "50" } }], {
    settings: { timeoutSeconds: 40 },
  });
  assert.equal([ending.failure, ending.retryAfterSeconds], ["rate-limit", 50]);
});

test("a short Retry-After, a server error and a cut answer are retried without losing the turns so far", async () => {
  const faults = [{ status: 429, headers: { "retry-after": "0.3" } }, { status: 500 }, { ...DONE, cut: true }];
  await Promise.all(
    faults.map(async (fault) => {
      const { reply, spend, requests } = await runBuiltin(byRequest(LIST, fault, DONE));
      assert.equal([reply, spend.usd, spend.unknown], ["Done.", 2 * USD_PER_REQUEST, "cut" in fault]);
      assert.is(requests[2].raw, requests[1].raw);
    }),
  );
});

test("faults that last end the call after three retries", async () => {
  const [overloaded, malformed, gateway] = await Promise.all([
    runBuiltin([{ status: 529 }]),
    runBuiltin([{ text: "I will", finish: "MALFORMED_FUNCTION_CALL" }], { settings: { model: "google/x" } }),
    runBuiltin([{ text: "I will", finish: "error" }]),
    forEachModel(
      () => [LIST, { ...DONE, cut: true }],
      ({ ending, reply, spend, requests }, model) =>
        assert.equal(
          [ending.failure, reply, requests.length, spend],
          ["error", "", 5, { ...PAID_ONCE, unknown: true }],
          model,
        ),
    ),
  ]);
  assert.equal([overloaded.ending.failure, "retryAfterSeconds" in overloaded.ending], ["rate-limit", false]);
  for (const { ending, spend } of [malformed, gateway])
    assert.equal([ending.failure, spend.inputTokens], ["error", 4000]);
});

test("money lost to a cut answer ends the call as a failure, not as a stop at maxUsd", async () => {
  const { ending, spend } = await runBuiltin([LIST, { ...DONE, cut: true }], { settings: { maxUsd: 0.05 } });
  assert.equal([ending.failure, spend], ["error", { ...PAID_ONCE, unknown: true }]);
  assert.match(ending.message, "cut off");
});

test("an empty answer is a paid failure, also after reading, but not after saved work", async () => {
  await forEachModel(
    () => [{ text: "" }],
    ({ ending, spend }, model) => assert.equal([ending.failure, spend], ["error", PAID_ONCE], model),
  );
  assert.match((await runBuiltin([LIST, { text: " " }], { role: "selector" })).ending.message, "empty answer");
  const saved = await runBuiltin([{ tool: "write", args: { path: "output/a", content: "a" } }, { text: "" }]);
  assert.equal(saved.ending, { kind: "finished" });
});

test("a filtered answer is a paid failure, whatever came before the filter", async () => {
  for (const [model, finish] of [
    ["openai/x", "content_filter"],
    ["anthropic/x", "refusal"],
    ["google/x", "SAFETY"],
  ]) {
    const { ending, spend } = await runBuiltin([{ text: "Here is", finish }], { settings: { model } });
    assert.equal([ending.failure, spend], ["error", PAID_ONCE], model);
    assert.match(ending.message, finish);
  }
});

test("a full context drops old tool results, and fails when there are none", async () => {
  for (const full of [
    { status: 400, message: "prompt is too long" },
    { status: 429, message: "Request too large for x" },
  ]) {
    const read = { tool: "read", args: { path: "input/a" } };
    const { reply, requests } = await runBuiltin(byRequest(read, read, full, DONE), {
      files: { "input/a": "a".repeat(999) },
    });
    assert.equal([reply, requests[3].toolResults.map((text) => text.slice(0, 8))], ["Done.", ["[Dropped", "aaaaaaaa"]]);
    assert.is((await runBuiltin([full])).ending.failure, "error");
  }
});

test("an unknown model is one plain line with the fix", async () => {
  const { ending, requests } = await runBuiltin([{ status: 404, message: "no\n\u001b[31msuch model" }]);
  assert.is(ending.message, "openai-compatible/scripted: HTTP 404: no such model; check the model's name and baseUrl");
  assert.is(requests.length, 1);
});

test.run();
