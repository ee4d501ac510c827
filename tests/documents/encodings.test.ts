import { test } from "uvu";
import * as assert from "uvu/assert";
import { textOfFile } from "../../services/base/parsing/text-file.ts";
import { toText } from "../../services/documents/to-text.ts";
import { holdsInOrder, read, saved } from "./reading.ts";

const SHIFT_JIS = Buffer.from("8fa495692c8be08a7a", "hex");
const WINDOWS_1252 = Buffer.from("caf\xe9;\x805", "latin1");

test("UTF-8 and marked UTF-16 read the same, as a document and as a file of the project", async () => {
  const text = "café;€5;商品😀\n";
  const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const bytes of [text, `\uFEFF${text}`, utf16, Buffer.from(utf16).swap16()]) {
    assert.is(await read(saved("rows.csv", bytes)), text);
    assert.is(textOfFile(saved("task.md", bytes), 100), text);
  }
});

test("any other encoding is named as the cause, with the fix", async () => {
  for (const bytes of [SHIFT_JIS, WINDOWS_1252, Buffer.from("a,b", "utf16le")]) {
    for (const name of ["rows.csv", "page.html", "work.ipynb"].slice(0, bytes === SHIFT_JIS ? 3 : 1)) {
      assert.match((await toText(saved(name, bytes), 100)).note, "its encoding is not UTF-8; save it as UTF-8");
    }
  }
});

test("a file that holds the replacement sign, or is read only in part, is still UTF-8", async () => {
  assert.is(await read(saved("log.txt", "a\uFFFDb")), "a\uFFFDb");
  assert.equal(await toText(saved("long.txt", "商".repeat(99)), 3), { kind: "text", text: "商商商", cut: true });
});

test("a page and a mail are read in the encoding that they declare", async () => {
  holdsInOrder(
    await read(saved("page.html", Buffer.concat([Buffer.from("<meta charset=shift_jis>"), SHIFT_JIS]))),
    "商品,金額",
  );
  const mail = (charset) =>
    saved(
      "mail.eml",
      Buffer.concat([
        Buffer.from(`From: a@example.com\nContent-Type: text/plain; charset=${charset}\n\n`),
        WINDOWS_1252,
      ]),
    );
  holdsInOrder(await read(mail("windows-1252")), "café;€5");
  holdsInOrder(await read(mail("utf-8")), "not in the encoding that this mail declares");
});

test.run();
