import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { attemptId } from "../../events/call-events.ts";
import { encode } from "../../events/codec.ts";
import { digestOf } from "../../events/digest.ts";
import { FORMAT_VERSION, FormatError } from "../../events/message.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { readMessage, writeMessage } from "../../services/decisions/methods.ts";
import { subjects, token } from "../../services/store/names.ts";
import { digest, failed, opening, reported } from "../machines/driver.ts";

const SEEDED = { seed: 7, numRuns: 200 };
const text = fc.string({ unit: "binary", maxLength: 300, size: "max" });
const amount = fc.double({ min: 0, max: 1e6, noNaN: true });
const reasons = text.map((message) => ({ code: "call-failed", message }));
const count = fc.maxSafeNat();
const MESSAGE = { version: FORMAT_VERSION, method: REFINE, time: 0, previous: null, task: "a/b", events: [opening()] };

const taskEvent = fc.oneof(
  fc.constant(opening()),
  fc
    .tuple(text, amount, fc.record({ usd: amount, unknown: fc.boolean(), inputTokens: count, outputTokens: count }))
    .map(([message, retryAfterSeconds, spend]) => ({
      ...reported("base1", failed("rate-limit", { message, retryAfterSeconds })),
      spend: { ...spend },
    })),
  fc
    .array(reasons, { maxLength: 3 })
    .map((errors) => ({ type: "task.ended", generation: 1, status: "partial", errors })),
);
const runEvent = reasons.map((reason) => ({ type: "launch.stopping", launch: 1, as: "paused", reason }));
const messagesOf = (task, event) =>
  fc.record({
    version: fc.constant(FORMAT_VERSION),
    method: fc.constant(REFINE),
    time: count,
    previous: fc.option(text.map((value) => digest(value))),
    task,
    events: fc.array(event, { minLength: 1, maxLength: 3 }),
  });

test("a message comes back as it was stored, and encodes to the same bytes again", () => {
  const messages = fc.oneof(messagesOf(text, taskEvent), messagesOf(fc.constant(null), runEvent));
  const property = fc.property(messages, (message) => {
    const bytes = writeMessage(message);
    assert.equal(readMessage(bytes), { ...message });
    assert.is(Buffer.compare(writeMessage(readMessage(bytes)), bytes), 0);
  });
  fc.assert(property, SEEDED);
});

test("a digest ignores the order of fields and fields that are undefined, and nothing else", () => {
  assert.is(digestOf({ a: 1, b: { c: 2, d: 3 } }), digestOf({ b: { d: 3, c: 2, e: undefined }, a: 1 }));
  const values = [{}, { a: null }, { a: "" }, { a: 0 }, { a: "0" }, ["ab", "c"], ["a", "bc"], ["c", "ab"]];
  assert.is(new Set(values.map(digestOf)).size, values.length);
});

test("an unknown version is named, whatever shape its message has", () => {
  const version = FORMAT_VERSION + 1;
  for (const stored of [{ ...MESSAGE, version }, { version }]) {
    assert.throws(
      () => readMessage(encode(stored)),
      (error) => error instanceof FormatError && error.message.includes(`format ${version}`),
    );
  }
});

test("a message that is cut short, empty or on the wrong subject is not read", () => {
  assert.equal(readMessage(encode(MESSAGE)), MESSAGE);
  assert.throws(() => readMessage(encode(MESSAGE).slice(0, -1)));
  for (const change of [{ events: [] }, { events: [{ type: "task.vanished" }] }, { task: null }, { previous: "x" }]) {
    assert.throws(() => readMessage(encode({ ...MESSAGE, ...change })));
  }
});

/** Few pieces, chosen to look like one another's encodings, so that a collision would be met. */
const piece = fc.constantFrom(..."aA._/*> :1é😀", "e\u0301", "_2e", "_5f", "__", "run", "task", "x".repeat(98));
const ids = fc.string({ unit: piece, maxLength: 4 });

function assertNoCollision(values, nameOf) {
  const distinct = new Set(values.map((value) => JSON.stringify(value)));
  assert.ok(distinct.size > 1_000);
  assert.is(new Set(values.map(nameOf)).size, distinct.size);
}

const sample = (arbitrary) => fc.sample(arbitrary, { seed: SEEDED.seed, numRuns: 4_000 });

test("every id has its own token, which is safe in a subject and as a folder name", () => {
  const texts = sample(ids);
  const lookalikes = [...texts, ...texts.map(token)];
  assertNoCollision(lookalikes, token);
  for (const id of lookalikes) assert.match(token(id), /^[a-z0-9_-]{1,100}$/);
});

test("no two tasks of any runs share a subject, and no two attempts an id", () => {
  assertNoCollision(sample(fc.tuple(ids, fc.option(ids))), ([run, task]) => subjects.log(run, task));
  const call = fc.constantFrom("base1", "base11", "parallel/inv1/edit");
  assertNoCollision(sample(fc.record({ task: ids, generation: fc.nat(11), call, attempt: fc.nat(11) })), attemptId);
});

test.run();
