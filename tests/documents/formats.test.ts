import { readFileSync } from "node:fs";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import initSqlJs from "sql.js";
import * as assert from "uvu/assert";
import { needs } from "../support/programs.ts";
import { OFFICE_PROGRAMS, saveWithLibreOffice, writePdf, writeWithPandoc, writeXlsx } from "./office.ts";
import { at, holdsInOrder, read, saved } from "./reading.ts";
import { CONTRACT, TABLE } from "./samples.ts";

const test = needs(...OFFICE_PROGRAMS);

function edited(file, part, change) {
  const parts = unzipSync(readFileSync(file));
  return zipSync({ ...parts, [part]: strToU8(change(strFromU8(parts[part]))) });
}

test("docx keeps tables, numbering, notes and comments, and marks changes only under redlines", async () => {
  const byPandoc = await writeWithPandoc(at("contract.docx"), CONTRACT);
  holdsInOrder(await read(byPandoc), "days.[1]", "floor[comment 1]", "Between, x+y.");
  for (const file of [byPandoc, await saveWithLibreOffice(at("Contrat signé.DOCX"), byPandoc)]) {
    const text = await read(file);
    holdsInOrder(
      text,
      "# Terms",
      "Pay in sixty days.",
      "**cap** & floor",
      "1. First",
      "2. Second",
      "(a) Inner",
      "(b) Other",
    );
    holdsInOrder(text, "3. Third", "| Café | 12 |", "[Image", "Calendar days.", "Too high?");
    assert.not.match(text, "thirty");
    holdsInOrder(await read(file, { redlines: true }), "[deleted by Buyer: thirty][inserted by Buyer: sixty]");
  }
});

test("xlsx shows each sheet's values as formatted, with formulas", async () => {
  const file = await writeXlsx(at("book.xlsx"), {
    "Q1 & Q2": [
      ["a|b", { value: 1234.5, style: "money" }, { value: 0.125, style: "percent" }],
      [null],
      [{ value: 45351, style: "date" }, null, 123456789012],
    ],
    Sums: [[2, 3, "=SUM([.A1:.B1])", "=1/0"]],
  });
  const text = await read(file);
  holdsInOrder(text, "Sheet 1: Q1 & Q2", "| Row | A | B | C |", "| 1 | a\\|b | $1,234.50 | 12.5% |");
  holdsInOrder(text, "| 3 | 2024-02-29 |  | 123456789012 |", "Sheet 2: Sums", "| 5 {=SUM(A1:B1)} | #DIV/0! {=1/0} |");
  const unworked = edited(file, "xl/worksheets/sheet2.xml", (xml) => xml.replace("<v>5</v>", "<v></v>"));
  holdsInOrder(await read(saved("unworked.xlsx", unworked)), "5 [computed] {=SUM(A1:B1)}");
});

test("pptx follows the order of the show, with notes and tables", async () => {
  const deck = await writeWithPandoc(
    at("deck.pptx"),
    `# Opening\n\n- Point\n\n::: notes\nSay hello.\n:::\n\n# Fees\n\n${TABLE}`,
  );
  for (const file of [deck, await saveWithLibreOffice(at("resaved.pptx"), deck)]) {
    holdsInOrder(
      await read(file),
      "Slide 1",
      "Opening",
      "Point",
      "Notes: Say hello.",
      "Slide 2",
      "Fees",
      "| Café | 12 |",
    );
  }
  const swapped = edited(deck, "ppt/presentation.xml", (xml) =>
    xml.replace(/(<p:sldId [^>]*>)(<p:sldId [^>]*>)/, "$2$1"),
  );
  holdsInOrder(await read(saved("swapped.pptx", swapped)), "Slide 1", "Fees", "Slide 2", "Opening");
});

test("pdf gives each page's text", async () => {
  const pageBreak = '```{=openxml}\n<w:p><w:r><w:br w:type="page"/></w:r></w:p>\n```';
  const file = await writePdf(at("report.pdf"), `Résumé of costs\n\n${pageBreak}\n\nTotal 42`);
  holdsInOrder(await read(file), "## Page 1", "Résumé of costs", "## Page 2", "Total 42");
});

test("eml gives headers, body and attachments, and names one that is damaged", async () => {
  const attachment = (name, bytes) =>
    `--cut\nContent-Disposition: attachment; filename="${name}"\nContent-Type: application/octet-stream\n` +
    `Content-Transfer-Encoding: base64\n\n${bytes.toString("base64")}\n`;
  const mail =
    "\uFEFFFrom: a@example.com\nSubject: =?utf-8?q?Caf=C3=A9?=\nContent-Type: multipart/mixed; boundary=cut\n\n" +
    "--cut\nContent-Type: text/html\n\n<p>See the <b>memo</b>.</p>\n" +
    attachment("bad.xlsx", Buffer.from("no")) +
    attachment("memo.docx", readFileSync(await writeWithPandoc(at("memo.docx"), "Close on Friday."))) +
    "--cut--\n";
  const text = await read(saved("mail.eml", mail.replaceAll("\n", "\r\n")));
  holdsInOrder(
    text,
    "From: a@example.com",
    "Subject: Café",
    "See the **memo**.",
    "bad.xlsx",
    "not a zip",
    "memo.docx",
    "Close on Friday.",
  );
});

test("html gives what a reader sees, then its source", async () => {
  const page = "<h1>A &amp; B</h1><script>draw()</script><table><tr><td rowspan=2>x<td>1<tr><td>2</table>";
  assert.is(
    await read(saved("page.htm", page)),
    `# A & B\n\n| x | 1 |\n| --- | --- |\n|  | 2 |\n\n## The page's source\n\n${page}\n`,
  );
});

test("ipynb gives cells and outputs", async () => {
  const cell = "::: {.cell .code}\n```python\nprint(6 * 7)\n```\n::: {.output .stream .stdout}\n```\n42\n```\n:::\n:::";
  const file = await writeWithPandoc(at("work.ipynb"), `Intro\n\n${cell}`);
  holdsInOrder(await read(file), "Cell 1 (markdown)", "Intro", "Cell 2 (code)", "print(6 * 7)", "Output:\n42");
});

test("SQLite under any name gives its schema and first rows, and runs no view", async () => {
  const database = new (await initSqlJs()).Database();
  database.run(`CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n;
    CREATE TABLE "a""b" AS SELECT i FROM endless LIMIT 501; CREATE TABLE odd AS SELECT 9007199254740993, NULL, x'00ff'`);
  const text = await read(saved("store.data", database.export()));
  holdsInOrder(
    text,
    "CREATE VIEW endless",
    'a"b (501 rows, the first 500 shown)',
    "| 500 |",
    "| 9007199254740993 | NULL | [2 bytes] |",
  );
  assert.not.match(text, "| 501 |");
});

test("scripts, struck words and equations survive each program that writes them", async () => {
  const source = "10^6^ units of H~2~O at x^n^\n\n~~Forty~~\n\n$\\frac{a+1}{2}x^2$ and $\\sqrt{y}$";
  const docx = await writeWithPandoc(at("styles.docx"), source);
  for (const file of [docx, await writeWithPandoc(at("styles.pptx"), source)]) {
    holdsInOrder(await read(file), "10⁶ units of H₂O at x^(n)", "~~Forty~~", "((a+1)/2)x^2 and √(y)");
  }
  holdsInOrder(await read(await saveWithLibreOffice(at("styles.pdf"), docx)), "10⁶ units of H₂O at x^(n)", "~~Forty~~");
});

test.run();
