// The model is scripted: these tests show what the gateway does when a provider fails.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { realClock } from "../../../services/base/clock.ts";
import { until } from "../../support/wait.ts";
import { byRequest, CLIENTS, EVENT_STREAM, ONE_ANSWER, withGateway } from "./gateways.ts";

const GOOD = { text: "Whole." };
const LOST = { text: "Never seen." };
const inParallel = (cases, run) => Promise.all(cases.map(run));

test("a request that fails at any point is sent again, and the agent sees only the good answer", () => {
  const faults = [
    [{ status: 529 }, false],
    [{ status: 500 }, false],
    [{ status: 524 }, true],
    [{ hang: true }, true],
    ...["cut", "drop", "stall", "unfinished"].map((how) => [{ ...LOST, [how]: true }, true]),
    [{ ...LOST, streamError: "overloaded_error" }, true],
  ];
  const cases = Object.keys(CLIENTS).flatMap((format) => faults.map((fault) => [format, ...fault]));
  return inParallel(cases, ([format, fault, maybeBilled]) => {
    const idleSeconds = fault.hang || fault.stall ? 2 : undefined;
    return withGateway({ format, script: byRequest(fault, GOOD), idleSeconds }, async ({ gateway, ask, requests }) => {
      const { status, text } = await ask();
      const { usd, unknown, unknownAtMostUsd = 0 } = gateway.spend();
      assert.equal(
        [status, text.includes("Whole."), text.includes("Never"), gateway.ending(), requests.at(-1).raw],
        [200, true, false, undefined, requests[0].raw],
        JSON.stringify([format, fault]),
      );
      assert.equal([usd, unknown, unknownAtMostUsd > 0], [ONE_ANSWER.usd, maybeBilled, maybeBilled]);
    });
  });
});

test("an overload ends a call that has paid nothing, and is outwaited past the deadline once a turn is paid for", () => {
  const busy = { status: 529, headers: { "retry-after": "3" } };
  const unpaid = withGateway({ script: () => busy }, async ({ gateway, ask, requests }) => {
    await ask();
    await ask();
    const { failure, outage, retryAfterSeconds } = gateway.ending();
    assert.equal([failure, outage, retryAfterSeconds], ["rate-limit", "certain", 3]);
    assert.equal([gateway.signal.aborted, requests.length], [true, 1]);
  });
  const script = byRequest(GOOD, busy, { hang: true }, GOOD);
  const paid = withGateway({ script, timeoutSeconds: 4, idleSeconds: 1, maxTurns: 2 }, async ({ gateway, ask }) => {
    assert.equal([(await ask()).status, (await ask()).status, gateway.signal.aborted], [200, 200, false]);
  });
  const gone = withGateway({}, async ({ gateway, ask, provider }) => {
    await provider.goAway();
    await ask();
    assert.equal(
      [gateway.ending().failure, gateway.ending().outage, gateway.spend().unknown],
      ["error", "certain", false],
    );
  });
  return Promise.all([unpaid, paid, gone]);
});

test("an overload at the start of a stream costs nothing", () => {
  const event = 'data: {"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}\n\n';
  const answers = [event, 'data: {"type":"message_delta","usage":{"input_tokens":1,"output_tokens":1}}\n\n'];
  const raw = (_, response) => response.writeHead(200, EVENT_STREAM).end(answers.shift());
  return withGateway({ format: "anthropic", raw }, async ({ gateway, ask }) => {
    assert.match((await ask()).text, "message_delta");
    assert.not.ok(gateway.spend().unknown);
  });
});

test("a full context that a stream tells of reaches the agent, which may compact", () => {
  const script = () => ({ streamError: "context_length_exceeded" });
  return withGateway({ format: "responses", script }, async ({ gateway, ask, requests }) => {
    assert.match((await ask()).text, "context_length_exceeded");
    assert.equal([requests.length, gateway.signal.aborted], [1, false]);
  });
});

test("an empty account that a stream tells of stops the call", () => {
  const raw = (_, response) =>
    response.writeHead(200, EVENT_STREAM).end('data: {"error":{"code":402,"message":"No."}}');
  return withGateway({ raw }, async ({ gateway, ask }) => {
    await ask();
    assert.is(gateway.ending().failure, "credentials");
  });
});

test("when lost requests use up maxUsd, the provider is blamed", () =>
  withGateway({ maxUsd: 0.5, script: () => ({ ...LOST, cut: true }) }, async ({ gateway, ask }) => {
    await ask();
    assert.equal([gateway.ending().failure, gateway.ending().outage], ["error", "likely"]);
  }));

test("the provider is blamed too when maxUsd runs out some turns after a lost request", () =>
  withGateway({ maxUsd: 0.9, script: byRequest({ ...LOST, cut: true }, GOOD) }, async ({ gateway, ask }) => {
    let answers = 0;
    while ((await ask()).status === 200) answers += 1;
    assert.equal([answers > 1, gateway.ending().failure, gateway.ending().outage], [true, "error", "likely"]);
  }));

test("a model that keeps talking uses the call's own time", () => {
  const script = () => ({ ...GOOD, pings: { count: 10_000, everyMs: 10 } });
  return withGateway({ script, timeoutSeconds: 0.5 }, async ({ gateway, ask }) => {
    assert.equal([(await ask()).status, gateway.signal.aborted, gateway.ending()], [400, true, undefined]);
  });
});

test("an agent that hangs up ends the retries", () =>
  withGateway({ script: () => ({ status: 529 }) }, async ({ gateway, ask, requests }) => {
    const hangUp = new AbortController();
    const asked = ask({ signal: hangUp.signal }).catch((error) => error);
    await until(() => requests.length);
    hangUp.abort();
    await asked;
    await gateway.close();
    assert.is(gateway.ending(), undefined);
  }));

test("a long overload makes Node print no warning", async () => {
  const { after } = realClock;
  const warnings = [];
  const note = ({ name }) => warnings.push(name);
  process.on("warning", note);
  realClock.after = (ms, act) => after(ms / 1000, act);
  const script = byRequest(GOOD, ...Array(12).fill({ status: 529 }), GOOD);
  await withGateway({ script, timeoutSeconds: 600 }, async ({ ask }) => {
    assert.equal([(await ask()).status, (await ask()).status, warnings], [200, 200, []]);
  }).finally(() => {
    realClock.after = after;
    process.off("warning", note);
  });
});

test.run();
