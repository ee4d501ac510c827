// The model is scripted: these tests show what passes and what is counted, and nothing about a live provider.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { NO_SPEND } from "../../../events/agent.ts";
import { maskKeyInStream } from "../../../services/agents/gateway/key-mask.ts";
import { until } from "../../support/wait.ts";
import { CLIENTS, REAL_KEY, withGateway } from "./gateways.ts";

const OUT_OF_MONEY = { kind: "stopped", limit: "maxUsd" };
const EVENT_STREAM = { "content-type": "text/event-stream" };
/** The scripted usage at the test's price: 600 fresh, 400 cached and 50 output tokens. */
const ONE_ANSWER = { usd: 0.0114, unknown: false, inputTokens: 1000, outputTokens: 50 };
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

    test(`${name}: no usage, or a cut answer, is unknown spend`, async () => {
      await withGateway({ format, script: () => ({ text: "Hi.", usage: null }) }, async ({ gateway, ask }) => {
        await ask({ stream });
        assert.equal([gateway.spend().unknown, gateway.ending()], [true, undefined]);
      });
      await withGateway({ format, script: () => ({ text: "Hi.", cut: true }) }, async ({ gateway, ask }) => {
        assert.instance(await ask({ stream }).catch((error) => error), TypeError);
        assert.equal([gateway.spend().unknown, gateway.ending().failure], [true, "error"]);
      });
    });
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

test("cache writes have their own price", () => {
  const script = () => ({ text: "Hi.", usage: { input: 1000, cacheRead: 400, cacheWrite: 500, output: 50 } });
  return withGateway({ format: "anthropic", script }, async ({ gateway, ask }) => {
    await ask();
    assert.equal(gateway.spend(), { ...ONE_ANSWER, usd: 0.0164 });
  });
});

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

test("maxTurns counts answers, and stops the call only when it asks for one more", () => {
  const script = ({ prompt }) => (prompt === "fail" ? { status: 500 } : { text: "Hi." });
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

test("a rate limit is the ending until a later request gets through", () => {
  const steps = [{ status: 429, headers: { "retry-after": "7" } }, { text: `It is ${REAL_KEY}.` }];
  return withGateway({ script: () => steps.shift() }, async ({ gateway, ask }) => {
    assert.is((await ask()).headers.get("retry-after"), "7");
    const { failure, retryAfterSeconds } = gateway.ending();
    assert.equal([failure, retryAfterSeconds, gateway.signal.aborted], ["rate-limit", 7, false]);
    assert.match((await ask()).text, "It is [key].");
    assert.equal([gateway.ending(), gateway.spend()], [undefined, ONE_ANSWER]);
  });
});

test("the key is masked wherever a stream is split, and other bytes are kept", async () => {
  const bytes = Buffer.from(`é ${REAL_KEY} "${REAL_KEY.replace("/", "\\/")}" made`);
  for (let at = 0; at <= bytes.length; at++) {
    const passed = [];
    const chunks = [bytes.subarray(0, at), bytes.subarray(at)];
    for await (const chunk of maskKeyInStream(chunks, { value: REAL_KEY })) passed.push(chunk);
    assert.is(Buffer.concat(passed).toString(), 'é [key] "[key]" made');
  }
});

test("events pass before the answer ends, and hanging up after the last one keeps its usage", () => {
  const usage = { input_tokens: 1000, input_tokens_details: { cached_tokens: 400 }, output_tokens: 50 };
  const event = `data: ${JSON.stringify({ type: "response.completed", response: { usage, error: null } })}\r\n\r\n`;
  const raw = (_, response) => response.writeHead(200, EVENT_STREAM).write(event);
  return withGateway({ format: "responses", raw }, async ({ gateway, send }) => {
    for await (const chunk of (await send()).body) if (Buffer.from(chunk).toString().endsWith("\r\n\r\n")) break;
    await gateway.close();
    assert.equal([gateway.spend(), gateway.ending()], [ONE_ANSWER, undefined]);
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

test("an error inside a stream is the ending", () => {
  const event = 'data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  const raw = (_, response) => response.writeHead(200, EVENT_STREAM).end(event);
  return withGateway({ format: "anthropic", raw }, async ({ gateway, ask }) => {
    assert.equal([(await ask()).text, gateway.ending().failure], [event, "rate-limit"]);
  });
});

test("a redirect is not followed", () => {
  const script = () => ({ status: 307, headers: { location: "/v1/chat/completions" } });
  return withGateway({ script }, async ({ gateway, ask, requests }) => {
    await ask();
    assert.equal([requests.length, gateway.ending().failure], [1, "error"]);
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
