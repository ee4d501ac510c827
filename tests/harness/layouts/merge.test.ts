import { test } from "uvu";
import * as assert from "uvu/assert";
import { mergeFile } from "../../../services/harness/layouts/merge.ts";

function merged(...texts: [was: string, wanted: string, is: string]): string {
  const [was, wanted, is] = texts.map((text) => Buffer.from(text));
  return String(mergeFile("memory.md", "AGENTS.md", { was, wanted, is }).after);
}

test("an edit merges, and only once, where files lack their last line break", () => {
  const [was, wanted] = ["a\nb\n", "a\nc"];
  assert.is(merged(was, wanted, "a\nb\nmine"), "a\nc\nmine");
  assert.is(merged(was, wanted, "a\nc\nmine"), "a\nc\nmine");
});

test.run();
