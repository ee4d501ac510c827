import { subscribe } from "node:diagnostics_channel";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { conversionMemory, MAX_REMEMBERED_BYTES, TIMEOUT_REMEMBERED_SECONDS } from "../../services/documents/memory.ts";
import { textOrNote } from "../../services/documents/read-files.ts";
import { workText } from "../../services/roles/judge/question-text.ts";
import { refusalOf } from "../support/project.ts";
import { scratch } from "../support/scratch.ts";

const folder = scratch();
let converters = 0;
let onConverter = (_child) => {};
subscribe("child_process", ({ process: child }) =>
  child.once("spawn", () => {
    if (!child.spawnargs.some((word) => word.endsWith("converter.js"))) return;
    converters++;
    onConverter(child);
  }),
);
test.before.each(() => {
  converters = 0;
});

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const asJudged = (path) => workText({ criteria: [] }, {}, [{ path, size: 1 }], folder);

test("one content is converted once, for every role, under any name and at any length", async () => {
  const [one, other] = ["one.html", "other.HTM"].map((name) => saved(name, "<p>Hello"));
  const [short, marked, judged] = await Promise.all([
    textOrNote(one, 2),
    textOrNote(other, 5, { redlines: true }),
    asJudged("one.html"),
  ]);
  assert.equal([short.text, marked.text], ["He", "Hello"]);
  assert.match(judged, "Hello");
  await asJudged("other.HTM");
  assert.is(converters, 1);
  assert.is((await textOrNote(saved("one.html", "<p>Howdy"), 5)).text, "Howdy");
  assert.is(converters, 2);
});

test("a damaged file is tried once for each format", async () => {
  for (const name of ["a.ipynb", "a.pptx", "b.ipynb", "b.pptx"]) {
    assert.match((await textOrNote(saved(name, "{}"), 9)).note, `this ${name.slice(2)} file cannot be read`);
  }
  assert.is(converters, 2);
});

test("a converter that is ended from outside fails the question, and is not remembered", async () => {
  saved("work.html", "<p>The work");
  onConverter = (child) => process.kill(child.pid, "SIGTERM");
  assert.match(await refusalOf(asJudged("work.html")), "converter was stopped (SIGTERM)");
  onConverter = () => {};
  assert.match(await asJudged("work.html"), "The work");
});

function counting() {
  const made = { conversions: 0, ms: 1, now: () => made.ms };
  const recall = conversionMemory(({ size = 0 }) => size, made);
  made.read = (content, result) =>
    recall(Buffer.from(content), "", async () => {
      made.conversions++;
      return result;
    });
  return made;
}

test("running out of time is remembered for a while, and a text for good", async () => {
  const memory = counting();
  await memory.read("slow", { timedOut: true });
  assert.equal(await memory.read("slow", { text: "x" }), { timedOut: true });
  for (const text of ["first", "second"]) {
    memory.ms += TIMEOUT_REMEMBERED_SECONDS * 1000 + 1;
    assert.equal(await memory.read("slow", { text }), { text: "first" });
  }
  assert.is(memory.conversions, 2);
});

test("past the limit of bytes, what was read longest ago is forgotten", async () => {
  const memory = counting();
  const counts = [];
  for (const content of "abacab") {
    await memory.read(content, { size: Math.floor(0.4 * MAX_REMEMBERED_BYTES) });
    counts.push(memory.conversions);
  }
  assert.equal(counts, [1, 2, 2, 3, 3, 4]);
});

test.run();
