import { randomBytes } from "node:crypto";
import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { strToU8, zipSync } from "fflate";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Converted } from "../../services/documents/convert-apart.ts";
import { MAX_DOCUMENT_BYTES, MAX_UNPACKED_BYTES, MEBIBYTE } from "../../services/documents/limits.ts";
import { runConverter } from "../../services/documents/run-converter.ts";
import { toText } from "../../services/documents/to-text.ts";
import { scratch } from "../support/scratch.ts";

function saved(name, content) {
  const file = join(scratch(), name);
  writeFileSync(file, content);
  return file;
}

const noteOn = async (name, content) => (await toText(saved(name, content), 1_000)).note;

test("a file that cannot be read gets its cause", async () => {
  const archive = zipSync({ "a.xml": strToU8("<a/>") });
  assert.match(await noteOn("a.docx", "# Markdown"), "not a zip archive");
  assert.match(await noteOn("a.docx", archive), "holds no office document");
  assert.match(await noteOn("a.pptx", archive.subarray(0, 40)), "invalid zip data");
  assert.match(await noteOn("a.xlsx", Buffer.from("d0cf11e0a1b11ae1", "hex")), "has a password");
  assert.match(await noteOn("a.ipynb", "{}"), "not a notebook");
  assert.is(await noteOn("a.pdf", ""), "an empty file");
});

test("a document past the size limit is refused", async () => {
  const file = saved("big.pdf", "%PDF");
  truncateSync(file, MAX_DOCUMENT_BYTES + 1);
  assert.match((await toText(file, 1_000)).note, "past the limit of 64 MiB");
});

test("an archive that declares too much is refused before it is unpacked", async () => {
  const archive = Buffer.from(zipSync({ "a.xml": randomBytes(200_000) }));
  archive.writeUInt32LE(MAX_UNPACKED_BYTES + 1, archive.lastIndexOf("PK\x01\x02") + 24);
  assert.match(await noteOn("bomb.docx", archive), "unpacks to more than 128 MiB");
});

const converted = (bytes, format, limits) => runConverter(Converted, bytes, { want: "text", format, ...limits });

test("a converter that swells outside the heap is stopped", async () => {
  const stream = deflateSync(Buffer.alloc(200 * MEBIBYTE, " "), { level: 1 });
  const pdf = Buffer.concat([
    Buffer.from(`%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 9 9]/Contents 4 0 R>> endobj
4 0 obj <</Length ${stream.length}/Filter/FlateDecode>> stream\n`),
    stream,
    Buffer.from("\nendstream endobj\ntrailer <</Root 1 0 R>>\n"),
  ]);
  const limits = { memoryBytes: 200 * MEBIBYTE };
  assert.match((await converted(pdf, "pdf", limits)).note, "more than 200 MiB of memory");
  assert.is((await converted(Buffer.from("<p>x"), "html", limits)).kind, "text");
});

test("a converter that runs out of time is stopped", async () => {
  assert.equal(await converted(Buffer.from("<p>x"), "html", { seconds: 0.001 }), {
    kind: "note",
    note: "this html file takes more than 0.001 s to read",
    timedOut: true,
  });
});

test("a text is cut between characters, and only when it goes on", async () => {
  assert.equal(await toText(saved("a.txt", "a😀b"), 2), { kind: "text", text: "a", cut: true });
  assert.equal(await toText(saved("a.txt", "a😀b"), 4), { kind: "text", text: "a😀b", cut: false });
  assert.equal(await toText(saved("a.html", "<p>Hello"), 2), { kind: "text", text: "He", cut: true });
});

test.run();
