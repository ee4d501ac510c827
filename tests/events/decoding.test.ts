import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { FORMAT_VERSION } from "../../events/message.ts";
import { REFINE } from "../../events/refine/terms.ts";
import { readMessage, writeMessage } from "../../services/decisions/methods.ts";
import { opening } from "../machines/driver.ts";

const MESSAGE = { version: FORMAT_VERSION, method: REFINE, time: 0, previous: null, task: "a/b", events: [opening()] };
const STORED = writeMessage(MESSAGE);

test("bytes cut short or with a tail are refused, and never spoil the reading of the next message", () => {
  const cut = fc.nat(STORED.length - 1).map((length) => STORED.slice(0, length));
  const noise = fc.uint8Array({ minLength: 1 });
  const tailed = noise.map((tail) => Buffer.concat([STORED, tail]));
  const property = fc.property(fc.oneof(cut, tailed, noise), (bytes) => {
    assert.throws(() => readMessage(bytes));
    assert.equal(readMessage(STORED), MESSAGE);
  });
  fc.assert(property, { seed: 9, numRuns: 300 });
});

test.run();
