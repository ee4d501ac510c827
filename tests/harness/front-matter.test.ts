import { test } from "uvu";
import * as assert from "uvu/assert";
import { parseFrontMatter, readFrontMatter } from "../../services/harness/front-matter.ts";

test("a million blanks in a value or after a word do not stall the reading", () => {
  const blanks = " ".repeat(1_000_000);
  const { fields } = readFrontMatter(`---\nword${blanks}\nname : a: b${blanks}c\n\n  d\n---\n`);
  assert.ok(fields.name === `a: b${blanks}c d`);
});

test("a field of very many lines is taken as text", () => {
  const { fields } = readFrontMatter(`---\nsize: 1${"\n".repeat(250_000)}turns: 2\n---\n`);
  assert.equal(fields, { size: "1", turns: 2 });
});

test("a lone carriage return ends a comment for admission, as it does for loading", () => {
  assert.ok("problems" in parseFrontMatter("---\ndescription: Sums\n# A note\rstray\nname: a\n---\n"));
});

test.run();
