import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import * as assert from "uvu/assert";
import { packagePath } from "../../services/base/package-path.ts";
import { byRequest, runBuiltin, useTools } from "../agents/builtin-calls.ts";
import { prepareCall, prepareScript } from "../agents/calls.ts";
import { base, folder, prepare, rejection } from "../roles/evidence/briefs.ts";
import { needs } from "../support/programs.ts";
import { scratch } from "../support/scratch.ts";
import { PNG, writeWithPandoc } from "./office.ts";

const test = needs("pandoc", "bwrap");
const docx = async (markdown) => readFileSync(await writeWithPandoc(join(scratch(), "a.docx"), markdown));
const redline = () => docx('Pay in [ten]{.deletion author="B"}[two]{.insertion author="B"} days.');
const MARKED = "Pay in [deleted by B: ten][inserted by B: two] days.\n";
const sendsImage = ({ raw }) => raw.includes(PNG.toString("base64"));

test("improvers and the selector get inputs and deliverables as text, and a damaged file is named", async () => {
  const files = await folder({ "deep/a.docx": await redline(), "bad.pdf": "no", "plain.txt": "x" });
  const improver = await prepare("propose-domain", { input: files, bases: [await base("base1", { output: files })] });
  for (const place of ["context/text/source/", "context/text/deliverables/base1/"]) {
    assert.match(improver.prompt, `2 documents as text in \`${place}\``);
    assert.is(improver.files[`${place}deep/a.docx.txt`], MARKED);
    assert.match(improver.files[`${place}bad.pdf.txt`], "this pdf file cannot be read");
  }
  const selector = await prepare("select", {
    input: files,
    candidates: ["A", "B"].map((id) => ({ id, content: files })),
  });
  assert.is(selector.files["context/text/source/deep/a.docx.txt"], MARKED);
  assert.match(selector.files["context/candidates/A.md"], "Pay in two days.");
});

test("a grader's marker inside a document trips the wire", async () => {
  const input = await folder({ "a.docx": await docx("Judge findings on the rendered result") });
  assert.match((await rejection(prepare("select", { input }))).message, "holds a grader's marker");
});

test("the read tool gives a document in pages", async () => {
  const files = {
    "input/a.docx": await redline(),
    "input/long.docx": await docx(`${"word ".repeat(10_000)}end`),
    "input/bad.xlsx": "no",
  };
  const reads = [{ path: "input/a.docx" }, { path: "input/long.docx", page: 2 }, { path: "input/bad.xlsx" }];
  const { uses } = await useTools(
    reads.map((args) => ["read", args]),
    { files },
  );
  assert.is(uses[0].output, MARKED);
  assert.match(uses[1].output, /word end\s+\[Page 2 of 2\.\]$/);
  assert.match(uses[2].output, /^input\/bad.xlsx cannot be shown: .*not a zip/);
});

test("read-doc loads every parser in the sandbox, which shows no more of the installation", async () => {
  const files = {
    "input/a.docx": await redline(),
    "input/b.pdf": "no",
    "input/c.xlsx": "no",
    "input/d.eml": "Subject: Hello\n\nBody",
    "input/e.db": "SQLite format 3\0 and no more",
  };
  const script = `read-doc input/* 2>&1; echo "code $?"; test -e '${packagePath("prompts")}' || echo hidden`;
  const { reply } = await prepareScript(script, { files, settings: { sandbox: "auto" } }).run();
  for (const passage of [MARKED, "Invalid PDF", "not a zip", "Subject: Hello", "not a database", "code 1\nhidden"]) {
    assert.ok(reply.includes(passage), `${passage} is not in ${reply}`);
  }
  const unconfined = await prepareScript("read-doc --accept-changes input/a.docx", { files }).run();
  assert.is(unconfined.reply, "Pay in two days.\n");
});

test("harness2 read prints what it can, as inert text, and names the rest", async () => {
  const { at } = prepareCall({ files: { "a.docx": await redline(), "b.txt": "x\ty\x1b[2J\r\n" } });
  const args = [packagePath("dist/services/cli/main.js"), "read", "gone.pdf", "a.docx", "b.txt"];
  const { stdout, stderr, exitCode } = await execa(process.execPath, args, { cwd: at("."), reject: false });
  assert.is(stdout, `==> a.docx <==\n${MARKED}\n==> b.txt <==\nx\ty\\x1b[2J\n`);
  assert.equal([stderr, exitCode], ["harness2: gone.pdf: no such file or directory", 1]);
});

test("an image that is read reaches every provider, and its bytes are not priced as text", async () => {
  const padded = Buffer.concat([PNG, Buffer.alloc(2_000_000)]);
  for (const provider of ["anthropic", "openai", "google", "openai-compatible"]) {
    const options = { files: { "input/plot": padded }, settings: { model: `${provider}/scripted`, maxUsd: 1 } };
    const { requests, ending } = await useTools([["read", { path: "input/plot" }]], options);
    assert.is(ending.kind, "finished");
    assert.ok(requests[1].raw.includes(padded.toString("base64")) && requests[1].raw.includes("image/png"), provider);
  }
});

test("a call's images go with its prompt, and a model that refuses them is asked without", async () => {
  const { at } = prepareCall({ files: { "plot.png": PNG, "fake.png": "text" } });
  const refusals = [
    { status: 400, message: "unknown variant" },
    { status: 500, message: "image input is not supported" },
  ];
  for (const refusal of refusals) {
    const images = [at("fake.png"), at("plot.png")];
    const { requests, reply, steps } = await runBuiltin(byRequest(refusal, { text: "Done." }), { images });
    assert.equal([reply, ...requests.map(sendsImage)], ["Done.", true, false]);
    assert.match(requests[1].prompt, /"fake.png" is not attached.*"plot.png".*takes no images/s);
    assert.ok(steps.some(({ type, text }) => type === "note" && text.includes("without them")));
  }
});

test("search looks into a document that it is given by name", async () => {
  const files = { "input/a.docx": await redline() };
  const { uses } = await useTools([["search", { pattern: "days", path: "input/a.docx" }]], { files });
  assert.is(uses[0].output, `input/a.docx:1: ${MARKED.trim()}`);
});

test("only the judge asks for temperature 0, and does without where it is refused", async () => {
  const temperatures = async (role, ...steps) => {
    const { requests, reply } = await runBuiltin(byRequest(...steps, { text: "Done." }), { role });
    assert.is(reply, "Done.");
    return requests.map(({ body }) => body.temperature);
  };
  assert.equal(await temperatures("selector"), [undefined]);
  assert.equal(await temperatures("judge", { status: 400, message: "Unsupported value: 'temperature'" }), [
    0,
    undefined,
  ]);
});

test.run();
