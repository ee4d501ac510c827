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

test("merging again leaves the user's second copy of a replaced line", () => {
  const once = merged("a\nb\n", "c\nb\n", "a\nb\na\nb\n");
  assert.equal([once, merged("a\nb\n", "c\nb\n", once)], ["c\nb\na\nb\n", "c\nb\na\nb\n"]);
});

test("a line with quotes is not taken for the project's spelling of a line that went", () => {
  assert.is(merged("a\nb\n", "b\n", '"a"\nb\n'), '"a"\nb\n');
  assert.is(merged("x/a\nb\nc\n", '"x/a"\nb\nx/a\n', 'b\nc\n"x/a"\n').match(/"x\/a"/g).length, 1);
});

test("a clash in one place leaves the run's other changes where they belong", () => {
  const [was, wanted] = ["a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", "A\nb\nc\nd\nE\nf\ng\nh\nj\n"];
  const once = merged(was, wanted, was.replace("a", "mine"));
  assert.is(once, "mine\nb\nc\nd\nE\nf\ng\nh\nj\nA\n");
  assert.is(merged(was, wanted, once), once);
});

test("what is added after a clash is whole, with its blank lines and closing fence", () => {
  const was = "```\nmake\n```\nTest it.\n";
  const block = "Test it so:\n\n```sh\nmake test\n```\n";
  const mine = was.replace("Test it.", "Test it twice.");
  assert.is(merged(was, was.replace("Test it.\n", block), mine), mine + block);
});

test("a line that the run moved is not lost where its new place clashes", () => {
  const [was, wanted] = ["a\nb\nc\nd\ne\nf\n", "b\nc\nd\ne\nF\na\n"];
  assert.is(merged(was, wanted, was.replace("f", "mine")), "b\nc\nd\ne\nmine\nF\na\n");
});

test("an edit that only moves, copies or drops a repeated line merges too, and only once", () => {
  const [was, mine] = ["a\nb\nc\nd\na\ne\nf\n", "mine\n"];
  for (const wanted of ["a\nc\nb\nd\na\ne\nf\n", "a\nb\nc\nb\nd\na\ne\nf\n", "a\nb\nc\nd\ne\nf\n"]) {
    assert.is(merged(was, wanted, was + mine), wanted + mine);
    assert.is(merged(was, wanted, wanted + mine), wanted + mine);
  }
});

test("a move that clashes in a script is reported, not passed over", () => {
  const [was, wanted, is] = ["a\nb\nc\n", "b\na\nc\n", "a\nmine\nb\nc\n"].map((text) => Buffer.from(text));
  assert.is(mergeFile("scripts/run.sh", "scripts/run.sh", { was, wanted, is }), undefined);
});

test.run();
