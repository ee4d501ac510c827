import { test } from "uvu";
import * as assert from "uvu/assert";
import { savedLike } from "../../services/harness/saved-text.ts";

test("a blank line after a lone carriage return is not lost", () => {
  assert.is(savedLike("a\nb\rc\n", "a\nb\n\nc\n"), "a\nb\r\n\nc\n");
  assert.is(savedLike("a\rb\n\nc\n", "a\n\nc\n"), "a\r\n\nc\n");
});

test.run();
