import { test } from "uvu";
import * as assert from "uvu/assert";
import { byRequest, hurryWaits, runBuiltin, USD_PER_REQUEST } from "./builtin-calls.ts";

const LIST = { tool: "list" };
const DONE = { text: "Done." };
const PAID_ONCE = { usd: USD_PER_REQUEST, unknown: false, inputTokens: 1000, outputTokens: 50 };
const MODELS = ["anthropic/x", "openai/x", "google/x", "vertex/x", "bedrock/x", "azure/x", "openai-compatible/x"];

hurryWaits();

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

test("a Retry-After beyond the call's time limit is handed back with the spend", async () => {
  await forEachModel(
    () => [LIST, { status: 429, headers: { "retry-after": "900" } }],
    ({ ending, spend, requests }, model) =>
      assert.equal(
        [ending.failure, ending.retryAfterSeconds, requests.length, spend],
        ["rate-limit", 900, 2, PAID_ONCE],
        model,
      ),
  );
});

test("Retry-After may be a date, and a quota that names a wait is a rate limit", async () => {
  const headers = { "retry-after": new Date(Date.now() + 3_600_000).toUTCString() };
  const { ending } = await runBuiltin([{ status: 429, headers, message: "You exceeded your current quota" }]);
  assert.equal([ending.failure, Math.ceil(ending.retryAfterSeconds / 600)], ["rate-limit", 6]);
});

test("whatever the provider does to one request, the call ends as an undisturbed one", async () => {
  const free = [{ status: 429, headers: { "retry-after": "70" } }, { status: 500 }, { status: 529 }, { status: 521 }];
  const lost = [
    { cut: true },
    { drop: true },
    { unfinished: true },
    { streamError: "overloaded_error" },
    { status: 524 },
  ];
  const calm = await runBuiltin([LIST, DONE]);
  for (const fault of [...free, ...lost]) {
    await forEachModel(
      () => byRequest(LIST, { text: "Half", ...fault }, DONE),
      ({ reply, steps, spend, requests }, model) => {
        const what = `${model} ${JSON.stringify(fault)}`;
        const expected = ["Done.", calm.steps, calm.spend.usd, lost.includes(fault), requests[1].raw];
        assert.equal([reply, steps, spend.usd, spend.unknown, requests[2].raw], expected, what);
        assert.ok(requests[0].isStreamed, what);
      },
    );
  }
});

test("a request that falls silent is sent again, and pings are no silence", async () => {
  const stalling = ["anthropic/x", "openai-compatible/x"].map(async (model) => {
    const script = byRequest(LIST, { hang: true }, { ...LIST, stall: true }, DONE);
    const { ending, steps } = await runBuiltin(script, { settings: { idleSeconds: 1, model } });
    assert.equal([ending.kind, steps.map(({ type }) => type)], ["finished", ["tool", "text"]], model);
  });
  const pinging = ["anthropic/x", "openai/x"].map(async (model) => {
    const script = [{ ...DONE, pings: { count: 40, everyMs: 50 } }];
    const { reply, requests } = await runBuiltin(script, { settings: { idleSeconds: 1, model } });
    assert.equal([reply, requests.length], ["Done.", 1], model);
  });
  await Promise.all([...stalling, ...pinging]);
});

test("once a turn is paid for, overload and a server that went away are outwaited", async () => {
  const overloaded = await runBuiltin(byRequest(LIST, ...Array(9).fill({ status: 529 }), DONE));
  assert.equal([overloaded.reply, overloaded.spend.usd], ["Done.", 2 * USD_PER_REQUEST]);
  let server: { goAway(); comeBack() };
  const { reply, requests } = await runBuiltin([LIST, DONE], {
    before: (_, started) => (server = started),
    async record({ type }) {
      if (type === "tool") await server.goAway().then(() => setTimeout(server.comeBack, 400));
    },
  });
  assert.equal([reply, requests.length], ["Done.", 2]);
});

test("faults that last end the call, as an outage if they are the provider's", async () => {
  for (const [script, model, expected] of [
    [[{ status: 529 }], "openai/x", ["rate-limit", "certain", 4]],
    [[LIST, { status: 529 }], "openai/x", ["rate-limit", "certain", 14]],
    [[LIST, { status: 500 }], "openai/x", ["error", "suspected", 8]],
    [[LIST, { status: 524 }], "openai/x", ["error", "likely", 6]],
    [[{ text: "I will", finish: "error" }], "openai-compatible/x", ["error", "suspected", 4]],
    [[{ text: "I will", finish: "insufficient_system_resource" }], "openai/x", ["error", "suspected", 4]],
    [[{ text: "I will", finish: "MALFORMED_FUNCTION_CALL" }], "google/x", ["error", undefined, 4]],
  ]) {
    const { ending, reply, requests } = await runBuiltin(script, { settings: { model } });
    assert.equal([ending.failure, ending.outage, requests.length, reply], [...expected, ""], JSON.stringify(script));
  }
});

test("what was served for lost answers lies within the bound that the call reports", async () => {
  const script = byRequest(LIST, { status: 504, reasoningTokens: 9000 }, { ...DONE, cut: true }, DONE);
  const settings = { maxOutputTokens: 10_000, price: { input: 1, output: 1 } };
  const { spend, served } = await runBuiltin(script, { settings, server: { measure: true } });
  const billed = (served.input + served.output) / 1e6;
  assert.is(served.requests, 4);
  assert.ok(spend.usd < billed && billed <= spend.usd + spend.unknownAtMostUsd, JSON.stringify([spend, billed]));
});

test("money lost to a cut answer ends the call as a failure, not as a stop at maxUsd", async () => {
  for (const [maxOutputTokens, script] of [
    [undefined, [LIST, { ...DONE, cut: true }]],
    [3000, byRequest(LIST, { ...DONE, cut: true }, LIST)],
  ]) {
    const { ending, spend } = await runBuiltin(script, { settings: { maxUsd: 0.07, maxOutputTokens } });
    assert.equal([ending.failure, ending.outage, spend.unknown], ["error", "likely", true]);
    assert.ok(spend.usd + spend.unknownAtMostUsd <= 0.07);
    assert.match(ending.message, "cut off");
  }
});

test("a server that answers a stream request in one piece is paid once, and one that refuses streams gets none", async () => {
  await forEachModel(
    () => [LIST, DONE].map((step) => ({ ...step, plain: true })),
    ({ reply, spend, requests }, model) =>
      assert.equal([reply, spend.usd, spend.unknown, requests.length], ["Done.", 2 * USD_PER_REQUEST, false, 2], model),
  );
  const refusal = { status: 400, message: "Your organization must be verified to stream this model." };
  await forEachModel(
    () => byRequest(refusal, LIST, DONE),
    ({ reply, requests }, model) =>
      assert.equal([reply, requests.map(({ isStreamed }) => isStreamed)], ["Done.", [true, false, false]], model),
  );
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
    ["bedrock/x", "refusal"],
  ]) {
    const { ending, spend } = await runBuiltin([{ text: "Here is", finish }], { settings: { model } });
    assert.equal([ending.failure, spend], ["error", PAID_ONCE], model);
    assert.match(ending.message, finish);
  }
});

test("a refusal in a shape that the SDK does not read still gives the server's words", async () => {
  for (const body of [
    { detail: "no such adapter" },
    { error: { message: "Provider returned error", metadata: { raw: "no such adapter" } } },
  ]) {
    assert.match((await runBuiltin([{ status: 400, body }])).ending.message, /HTTP 400: .*no such adapter/);
  }
});

test("an unknown model is one plain line with the fix", async () => {
  const { ending, requests } = await runBuiltin([{ status: 404, message: "no\n\u001b[31msuch model" }]);
  assert.is(ending.message, "openai-compatible/scripted: HTTP 404: no such model; check the model's name and baseUrl");
  assert.is(requests.length, 1);
});

test("a rate limit that advises a shorter prompt is outwaited, and the request stays as it was", async () => {
  const message =
    "This request would exceed your organization's rate limit of 30,000 input tokens per minute. " +
    "Please reduce the prompt length or the maximum tokens requested, or try again later.";
  const settings = { model: "anthropic/claude-sonnet-4-6" };
  const { reply, requests } = await runBuiltin(byRequest(LIST, { status: 429, message }, DONE), { settings });
  assert.equal([reply, requests[2].raw], ["Done.", requests[1].raw]);
  const { ending } = await runBuiltin([{ status: 429, message }], { settings });
  assert.equal([ending.failure, ending.outage], ["rate-limit", "certain"]);
});

test.run();
