// Git applies a task's patches. What is ours is writing a harness's diff, showing a patch, and merging an edit.
import { deepEqual, equal, ok } from "node:assert/strict";
import { applyPatch } from "diff";
import { diffHarness } from "../../../services/harness/diff.ts";
import { mergeFile } from "../../../services/harness/layouts/merge.ts";
import { plain, savedLike } from "../../../services/harness/saved-text.ts";
import { filesOf, savedText } from "../../../services/harness/texts.ts";
import { changesIn } from "../../../services/viewer/change-views.ts";
import { mutateText } from "../mutate.ts";
import type { Target } from "../target.ts";

const TEXT = "# Rules\n\n- Add twice.\n-- a/b\n++ b/c\n@@ -1 +1 @@\n\nRun ./check.sh\nBe brief.\n";
const PATH = "memory.md";
const diffOf = (path: string, ...texts: string[]) =>
  diffHarness(filesOf([[path, texts[0]]]), filesOf([[path, texts[1]]]), { before: "a", after: "b" });
const BY_GIT = `diff --git a/old.py b/new.py\nsimilarity index 90%\nrename from old.py\nrename to new.py
--- a/old.py\n+++ b/new.py\n@@ -1,2 +1,2 @@ def f():\n a\n-b\n+c\n\\ No newline at end of file
diff --git "a/caf\\303\\251" "b/caf\\303\\251"\nold mode 100644\nnew mode 100755
diff --git a/x.png b/x.png\nnew file mode 100644\nindex 0000000..f76dd23\nGIT binary patch\nliteral 1\nIcmZPo000310RR91\n\n`;
const PATCHES = [BY_GIT, diffOf(PATH, TEXT, `Hello.\n${TEXT.slice(9, -1)}`)];
const WORDS = ["\n--- ", "\n+++ ", "\n@@ -1 +1 @@\n", "\n\\ No newline at end of file\n", "/dev/null", "\ndiff --git "];

function checkShown(patch: string): string {
  let items: ReturnType<typeof changesIn>["items"];
  try {
    items = changesIn(patch, 1).items;
  } catch (error) {
    if (error.constructor === Error) return "refused";
    throw error;
  }
  for (const { path, lines } of items) {
    equal(typeof path, "string");
    for (const { number = 0 } of lines) ok(Number.isFinite(number), "a line has no number");
  }
  return "shown";
}

function checkEdit({ path, was, wanted, is }: Record<string, string>): string {
  const diff = diffOf(path, was, wanted);
  if (was !== wanted) {
    const shown = changesIn(diff, 1).items.map((file) => file.path);
    deepEqual(shown, [path], "the diff names another file");
    if (!`${was}${wanted}`.includes("\0")) equal(applyPatch(was, diff, { autoConvertLineEndings: false }), wanted);
  }
  equal(plain(savedLike(is, plain(wanted))), plain(wanted), "saving changes the text");
  const [base, edited] = [Buffer.from(was), Buffer.from(wanted)];
  const { after } = mergeFile(PATH, "AGENTS.md", { was: base, wanted: edited, is: Buffer.from(is) }) ?? {};
  if (!after) return "clashed";
  const again = mergeFile(PATH, "AGENTS.md", { was: base, wanted: edited, is: after });
  if (again) equal(savedText(again.after), savedText(after), "merging twice changes more than once");
  return "merged";
}

export const target: Target = {
  make(dice) {
    const changed = (text: string) => String(Buffer.from(mutateText(dice, text, WORDS)));
    if (dice.below(2) === 0) return { name: "change.patch", bytes: Buffer.from(changed(dice.pick(PATCHES))) };
    const was = dice.pick([TEXT, TEXT.replaceAll("\n", "\r\n"), changed(TEXT)]);
    const path = dice.pick([PATH, "skills/a b/é.md", 'a"b.md', "a\\b.md", "a\tb.md", "a\nb.md", "a "]);
    return {
      name: "edit.json",
      bytes: Buffer.from(JSON.stringify({ path, was, wanted: changed(was), is: changed(was) })),
    };
  },
  check: ({ name, bytes }) => (name === "edit.json" ? checkEdit(JSON.parse(String(bytes))) : checkShown(String(bytes))),
};
