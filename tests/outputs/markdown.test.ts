// pandoc reads GitHub's Markdown. Mentions and references are found later, in whatever is not code.
import { execaSync } from "execa";
import fc from "fast-check";
import * as assert from "uvu/assert";
import { markdownTable, markdownText } from "../../services/outputs/markdown.ts";
import { needs } from "../support/programs.ts";

const test = needs("pandoc");
const PIECES = [
  ...["@octocat", "#12", "GH-12", "a/b#1", "deadbeef1", "https://x.example", "www.x.example", "a@x.example", ":smile:"],
  ...["<b>", "<!--", "&amp;", "[a](b)", "![a](b)", "[^1]", "*a*", "_a_", "~~a~~", "$x$", "$1", "`", "``", "\\", "|"],
  ...["#", "-", "---", "+", "=", "1.", "2)", ">", "[ ]", "a", "é", "(", ").", ":", " ", " ", " ", "\n"],
];
const TEXTS = [
  ...PIECES,
  ...fc
    .sample(fc.array(fc.constantFrom(...PIECES), { minLength: 2, maxLength: 6 }), { seed: 1, numRuns: 1500 })
    .map((pieces) => pieces.join("")),
].filter((text) => text.trim());

const blocksOf = (input: string) =>
  JSON.parse(execaSync("pandoc", ["-f", "gfm", "-t", "json"], { input }).stdout).blocks;

function assertText({ t, c: inlines }, text: string) {
  assert.ok(["Para", "Plain"].includes(t), `${text} became a ${t}`);
  const read = inlines.map(({ t, c }) => {
    if (t === "Str") assert.not.match(c, /[@#]|gh-\d|deadbeef|:\w+:/i);
    return { Str: c, Space: " ", Code: c?.[1] }[t] ?? assert.unreachable(`${text} holds a ${t}`);
  });
  assert.is(read.join(""), text.replace(/\s+/g, " ").trim());
}

test("any text reads back as itself, in a paragraph, an item and a cell", () => {
  const paragraphs = blocksOf(TEXTS.map(markdownText).join("\n\n"));
  const [list] = blocksOf(TEXTS.map((text) => `- ${markdownText(text)}`).join("\n"));
  const [table] = blocksOf(markdownTable([["Text", "Next"], ...TEXTS.map((text) => [text, "next"])]).join("\n"));
  const rows = table.c[4][0][3];
  for (const [index, text] of TEXTS.entries()) {
    assertText(paragraphs[index], text);
    assertText(list.c[index][0], text);
    assertText(rows[index][1][0][4][0], text);
  }
});

test("plain words are left as they are, and control characters are not", () => {
  assert.is(
    markdownText("-8.0 points (90% interval) on tax/q1: 3 won."),
    "-8.0 points (90% interval) on tax/q1: 3 won.",
  );
  assert.is(markdownText("(a_b, deadbeef1)."), "(`a_b`, `deadbeef1`).");
  assert.is(markdownText("a\x1b[2J\u202e"), "`a\ufffd[2J\ufffd`");
});

test.run();
