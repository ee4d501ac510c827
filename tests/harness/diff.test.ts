import { applyPatch, parsePatch } from "diff";
import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { diffHarness } from "../../services/harness/diff.ts";
import { inMemory } from "./folders.ts";

const diff = (before, after) => diffHarness(inMemory(before), inMemory(after), { before: "base", after: "inv1" });

test("changed, removed and added files are shown with both sides labelled", () => {
  const same = { "tools.md": "same\n" };
  assert.is(diff(same, same), "");
  assert.fixture(
    diff(
      { ...same, "system.md": "a\nb\n", "memory.md": "old\n" },
      { ...same, "system.md": "a\nc\n", "guardrails.md": "new" },
    ),
    `--- base/guardrails.md\t(absent)
+++ inv1/guardrails.md
@@ -0,0 +1,1 @@
+new
\\ No newline at end of file
--- base/memory.md
+++ inv1/memory.md\t(absent)
@@ -1,1 +0,0 @@
-old
--- base/system.md
+++ inv1/system.md
@@ -1,2 +1,2 @@
 a
-b
+c
`,
  );
});

test("a name that would break its header is quoted, and reads back whole", () => {
  for (const name of ["a\nb.md", "a\tb.md", 'é"\\\\.md', "a "]) {
    assert.equal(
      parsePatch(diff({ [name]: "a\n" }, { [name]: "b\n" })).map(({ newFileName }) => newFileName),
      [`inv1/${name}`],
    );
  }
});

test("applying the diff gives the new text", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "b", "\n", "c\n", "-", "+"), maxLength: 60, size: "max" });
  fc.assert(
    fc.property(text, text, (before, after) => {
      fc.pre(before !== after);
      assert.is(applyPatch(before, diff({ "system.md": before }, { "system.md": after })), after);
    }),
    { seed: 3, numRuns: 300 },
  );
});

test("the diff of a file that starts with a byte-order mark fits that file", () => {
  const [before, after] = ["\ufeffRules\na\n", "\ufeffRules\nb\n"];
  assert.is(applyPatch(before, diff({ "system.md": before }, { "system.md": after })), after);
});

test("in a long file one edit stays small, and too many to align replace it whole", () => {
  const lines = (prefix) => Array.from({ length: 30_000 }, (_, index) => `${prefix}${index}\n`).join("");
  const from = (after) => diff({ "scripts/a.txt": lines("a") }, { "scripts/a.txt": after });
  assert.is(from(lines("a").replace("a777\n", "b\n")).split("\n").length, 12);
  assert.is(applyPatch(lines("a"), from(lines("b"))), lines("b"));
});

test.run();
