import { test } from "uvu";
import * as assert from "uvu/assert";
import { savedLike } from "../../services/harness/saved-text.ts";

test("a blank line after a lone carriage return is not lost", () => {
  assert.is(savedLike("a\nb\rc\n", "a\nb\n\nc\n"), "a\nb\r\n\nc\n");
  assert.is(savedLike("a\rb\n\nc\n", "a\n\nc\n"), "a\r\n\nc\n");
});

test("a byte-order mark within a file is part of its line", () => {
  assert.is(savedLike("\ufeffa\n\ufeffb\n", "a\nb\n"), "\ufeffa\nb\n");
});

test.run();
