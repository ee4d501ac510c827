import { test } from "uvu";
import * as assert from "uvu/assert";
import { putFiles } from "../../services/base/blobs/folder.ts";
import { MemoryBlobs } from "../../services/base/blobs/memory-blobs.ts";
import { alwaysOnProblems, phraseProblems } from "../../services/harness/always-on.ts";
import { MAX_ALWAYS_ON_CHARS } from "../../services/harness/limits.ts";
import { filesOf } from "../../services/harness/texts.ts";
import { changesIn, harnessChanges } from "../../services/viewer/change-views.ts";

test("a hunk with a broken header is no patch, so the file is shown as text", () => {
  assert.throws(() => changesIn("--- a/x\n+++ b/x\n@@ ,9 +1,8 @@\n-a\n", 1), /no line numbers/);
});

test("a problem of the always-on text as a whole is not listed as a refused file", async () => {
  const blobs = new MemoryBlobs();
  const texts = new Map([["system.md", "a".repeat(MAX_ALWAYS_ON_CHARS + 1)]]);
  const harness = await putFiles(blobs, filesOf(texts));
  const problems = [...alwaysOnProblems(texts, new Map()), ...phraseProblems(texts, ["Note: sum"]), "a b.bin: is bad"];
  const faulted = problems.map((problem) => problem.split(": ")[0]).join("\n");
  const { items } = await harnessChanges(blobs, { before: harness, after: harness, page: 1, faulted });
  assert.equal(
    items.map(({ path }) => path),
    ["a b.bin"],
  );
});

test.run();
