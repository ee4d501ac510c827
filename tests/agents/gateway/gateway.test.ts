// The model is scripted: these tests show what passes and what is counted, and nothing about a live provider.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NO_SPEND } from "../../../events/agent.ts";
import { until } from "../../support/wait.ts";
import { byRequest, CLIENTS, EVENT_STREAM, ONE_ANSWER, OUT_OF_MONEY, REAL_KEY, withGateway } from "./gateways.ts";

const times = (count, make) => Promise.all(Array.from({ length: count }, make));

for (const [format, client] of Object.entries(CLIENTS)) {
  for (const stream of [true, false]) {
    const name = `${format}, ${stream ? "streamed" : "whole"}`;

    test(`${name}: the real key is added and the usage metered`, () =>
      withGateway({ format }, async ({ gateway, ask, requests }) => {
        assert.match((await ask({ stream })).text, "Hi.");
        const [[header, value]] = Object.entries(client.signIn(REAL_KEY));
        assert.is(requests[0].headers[header], value);
        assert.not.match(JSON.stringify(requests), gateway.key);
        assert.equal([gateway.spend(), gateway.ending()], [ONE_ANSWER, undefined]);
      }));

    test(`${name}: no usage is unknown spend`, () =>
      withGateway({ format, script: () => ({ text: "Hi.", usage: null }) }, async ({ gateway, ask }) => {
        await ask({ stream });
        assert.equal([gateway.spend().unknown, gateway.ending()], [true, undefined]);
      }));
  }

  test(`${format}: parallel requests that use all they may stay within maxUsd`, () => {
    const script = ({ body }) => ({ text: "Hi.", usage: { input: 1000, output: client.limit(body) } });
    return withGateway({ format, script, maxUsd: 1, maxOutputTokens: 3000 }, async ({ gateway, ask, requests }) => {
      await times(12, () => ask());
      const { usd } = gateway.spend();
      assert.ok(usd > 0.95 && usd <= 1, `spent ${usd}`);
      assert.equal([requests.length, gateway.signal.aborted, gateway.ending()], [4, true, OUT_OF_MONEY]);
    });
  });
}

test("cache writes have their own price", async () => {
  const script = () => ({ text: "Hi.", usage: { input: 1000, cacheRead: 400, cacheWrite: 500, output: 50 } });
  for (const format of ["anthropic", "chat", "responses"]) {
    await withGateway({ format, script }, async ({ gateway, ask }) => {
      await ask();
      assert.equal(gateway.spend(), { ...ONE_ANSWER, usd: 0.0164 }, format);
    });
  }
});

test("an hour's cache, a compaction, and reasoning outside the output's count are all paid for", async () => {
  const hour = { cache_creation_input_tokens: 500, cache_creation: { ephemeral_1h_input_tokens: 300 } };
  const turn = { input_tokens: 100, output_tokens: 20 };
  const iterations = [
    { type: "compaction", input_tokens: 900, output_tokens: 80 },
    { type: "message", ...turn },
  ];
  const completion = { prompt_tokens: 100, completion_tokens: 20 };
  const cases = [
    ["anthropic", { ...turn, ...hour }, 0.016],
    ["anthropic", { ...turn, iterations }, 0.02],
    ["chat", { ...completion, total_tokens: 4120 }, 0.403],
    ["chat", { ...completion, completion_tokens_details: { reasoning_tokens: 4000 } }, 0.403],
    ["chat", { ...completion, completion_tokens_details: { reasoning_tokens: 15 } }, 0.003],
    ["responses", { ...turn, total_tokens: 4120 }, 0.403],
  ];
  const price = { input: 10, output: 100, cacheWrite: 20, cacheWriteHour: 30 };
  for (const [format, usage, usd] of cases) {
    const raw = (_, response) => response.end(JSON.stringify({ usage }));
    await withGateway({ format, raw, price }, async ({ gateway, ask }) => {
      await ask({ stream: false });
      assert.is(gateway.spend().usd, usd, JSON.stringify(usage));
    });
  }
});

test("the headers that a body is shaped for are passed on, and those that choose an account are not", () =>
  withGateway({ format: "responses" }, async ({ gateway, ask, requests }) => {
    const passed = { "x-openai-internal-codex-responses-lite": "true", "x-codex-beta-features": "b", "thread-id": "t" };
    const kept = { "openai-project": "other", cookie: "c" };
    await ask({ headers: { authorization: `Bearer ${gateway.key}`, ...passed, ...kept } });
    const arrived = Object.entries(requests[0].headers).filter(([name]) => name in passed || name in kept);
    assert.equal(Object.fromEntries(arrived), passed);
  }));

test("a chat stream is asked for its usage", () =>
  withGateway({}, async ({ ask, requests }) => {
    await ask({ fields: { stream_options: { include_usage: false } } });
    assert.equal(requests[0].body.stream_options, { include_usage: true });
  }));

test("cheap parallel requests wait for held money, and all get through", () =>
  withGateway({ maxUsd: 0.5 }, async ({ gateway, ask }) => {
    const answers = await times(10, () => ask());
    assert.equal(new Set(answers.map(({ status }) => status)), new Set([200]));
    assert.equal([gateway.spend().outputTokens, gateway.signal.aborted], [500, false]);
  }));

test("input that the provider has counted is not counted by the byte again", () => {
  const script = () => ({ text: "Hi.", usage: { input: 20_000, output: 1 } });
  return withGateway({ script, maxUsd: 2.1 }, async ({ ask }) => {
    const text = "word ".repeat(20_000);
    assert.equal([(await ask({ text })).status, (await ask({ text })).status], [200, 200]);
    assert.is((await ask({ text: text.toUpperCase() })).status, 400);
  });
});

test("a thinking budget is lowered with the output limit", () =>
  withGateway({ format: "anthropic", maxUsd: 0.5 }, async ({ ask, requests }) => {
    await ask({ fields: { thinking: { type: "enabled", budget_tokens: 31_999 } } });
    const [{ body }] = requests;
    assert.ok(body.max_tokens < 5000);
    assert.equal(body.thinking, { type: "enabled", budget_tokens: body.max_tokens - 1 });
  }));

test("unreported usage counts against maxUsd at its most", () =>
  withGateway({ maxUsd: 0.5, script: () => ({ text: "Hi.", usage: null }) }, async ({ gateway, ask }) => {
    assert.equal([(await ask()).status, (await ask()).status, gateway.ending()], [200, 400, OUT_OF_MONEY]);
  }));

test("another model's tokens are counted, have no price, and still use up maxUsd", () =>
  withGateway({ maxUsd: 0.1 }, async ({ gateway, ask }) => {
    await ask({ model: "other" });
    assert.equal(gateway.spend(), { ...ONE_ANSWER, usd: 0, unknown: true });
    await times(10, () => ask({ model: "other" }));
    assert.equal(gateway.ending(), OUT_OF_MONEY);
  }));

test("in a project the call's own model answers every request, at its usual price", () =>
  withGateway({ project: { harness: "harness", isCheckout: true } }, async ({ gateway, ask, requests }) => {
    await ask({ model: "other", fields: { service_tier: "priority", speed: "fast" } });
    const { model, service_tier, speed } = requests[0].body;
    assert.equal([model, service_tier, speed, gateway.spend()], ["m", undefined, undefined, ONE_ANSWER]);
  }));

test("maxTurns counts answers, and stops the call only when it asks for one more", () => {
  const script = ({ prompt }) => (prompt === "fail" ? { status: 400 } : { text: "Hi." });
  return withGateway({ script, maxTurns: 2 }, async ({ gateway, ask, requests }) => {
    await ask({ text: "fail" });
    await times(2, () => ask());
    assert.equal([gateway.signal.aborted, gateway.ending()], [false, undefined]);
    assert.is((await ask()).status, 400);
    assert.equal([requests.length, gateway.ending()], [3, { kind: "stopped", limit: "maxTurns" }]);
  });
});

test("another key, another path and a body that cannot be metered never reach the provider", () =>
  withGateway({}, async ({ gateway, ask, requests }) => {
    const refused = [
      [401, { key: "wrong" }],
      [401, { key: REAL_KEY }],
      [401, { headers: {} }],
      [404, { path: "/files" }],
      [404, { path: "/messages/batches" }],
      [404, { path: "/files/chat/completions" }],
      [404, { path: "/models/..%2Ffiles:generateContent" }],
      [404, { method: "DELETE" }],
      [400, { body: "{" }],
      [400, { fields: { n: 8 } }],
      [400, { fields: { max_tokens: -1 } }],
      [413, { body: Buffer.alloc(32 * 2 ** 20 + 1) }],
    ];
    for (const [status, options] of refused) assert.is((await ask(options)).status, status);
    assert.equal([requests, gateway.spend(), gateway.ending()], [[], NO_SPEND, undefined]);
  }));

test("a refused key stops the call, and is not quoted", () => {
  const script = () => ({ status: 401, message: `bad key ${REAL_KEY}`, headers: { "request-id": REAL_KEY } });
  return withGateway({ script }, async ({ gateway, ask, requests }) => {
    const { status, text, headers } = await ask();
    await ask();
    assert.equal([status, requests.length, gateway.signal.aborted], [401, 1, true]);
    assert.equal([gateway.ending().failure, gateway.spend()], ["credentials", NO_SPEND]);
    assert.not.match(JSON.stringify([text, [...headers], gateway.ending()]), REAL_KEY);
  });
});

test("a refusal is shown to the agent, and is kept until a later request gets through", () => {
  const script = byRequest({ status: 400, message: "prompt is too long" }, { text: `It is ${REAL_KEY}.` });
  return withGateway({ script }, async ({ gateway, ask }) => {
    assert.match((await ask()).text, "prompt is too long");
    assert.equal(
      [gateway.refusal().failure, gateway.refusal().outage, gateway.signal.aborted],
      ["error", undefined, false],
    );
    assert.match((await ask()).text, "It is [key].");
    assert.equal([gateway.refusal(), gateway.spend()], [undefined, ONE_ANSWER]);
  });
});

test("the key is masked wherever an answer is split, and other bytes are kept", () => {
  const bytes = Buffer.from(`["é ${REAL_KEY}", "${REAL_KEY.replace("/", "\\/")}"]`);
  async function raw(_, response) {
    for (const byte of bytes)
      await new Promise((resolve) => response.write(Buffer.of(byte), () => setImmediate(resolve)));
    response.end();
  }
  return withGateway({ raw }, async ({ ask }) => assert.is((await ask()).text, '["é [key]", "[key]"]'));
});

test("an answer is passed on at its last event, though the provider leaves the stream open", () => {
  const usage = { input_tokens: 1000, input_tokens_details: { cached_tokens: 400 }, output_tokens: 50 };
  const event = `data: ${JSON.stringify({ type: "response.completed", response: { usage, error: null } })}\r\n\r\n`;
  const raw = (_, response) => response.writeHead(200, EVENT_STREAM).write(event);
  return withGateway({ format: "responses", raw }, async ({ gateway, ask }) => {
    assert.equal([(await ask()).text, gateway.spend(), gateway.ending()], [event, ONE_ANSWER, undefined]);
  });
});

test("an event is metered when it spans lines, follows a comment, or lacks its last line break", async () => {
  const usage = { input_tokens: 1000, input_tokens_details: { cached_tokens: 400 }, output_tokens: 50 };
  const event = JSON.stringify({ type: "response.completed", response: { usage } });
  for (const text of [
    `data: ${event.replace(",", ",\ndata: ")}\n\n`,
    `: ping\r\rdata:${event}\r\r`,
    `data: ${event}`,
  ]) {
    const raw = (_, response) => response.writeHead(200, EVENT_STREAM).end(text);
    await withGateway({ format: "responses", raw }, async ({ gateway, ask }) => {
      assert.equal([(await ask()).text, gateway.spend(), gateway.ending()], [text, ONE_ANSWER, undefined]);
    });
  }
});

test("a redirect is not followed", () => {
  const script = () => ({ status: 307, headers: { location: "/v1/chat/completions" } });
  return withGateway({ script }, async ({ gateway, ask, requests }) => {
    await ask();
    assert.equal([requests.length, gateway.refusal().failure], [1, "error"]);
  });
});

test("closing ends a request that hangs, as unknown spend and no fault", () =>
  withGateway({ script: () => ({ hang: true }) }, async ({ gateway, ask, requests }) => {
    const asked = ask().catch((error) => error);
    await until(() => requests.length);
    await gateway.close();
    assert.instance(await asked, TypeError);
    assert.equal([gateway.spend().unknown, gateway.ending()], [true, undefined]);
  }));

test.run();
