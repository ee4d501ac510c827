// Office files that no program would write.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { holdsInOrder, officeFile, read, saved } from "./reading.ts";
import { workbook } from "./samples.ts";

const textOrNote = (file: string) => read(file).catch(({ message }) => message);
const docx = (name: string, body: string) =>
  officeFile(`${name}.docx`, {
    "word/document.xml": `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>${body}</w:body></w:document>`,
  });

test("XML that is nested too deeply is refused with that reason", async () => {
  assert.match(await textOrNote(docx("deep", "<w:p>".repeat(20_000))), "nested over 500 levels deep");
});

test("a part that holds several documents is refused", async () => {
  const file = officeFile("twice.docx", { "word/document.xml": "<w:document><w:body/></w:document>".repeat(2) });
  assert.match(await textOrNote(file), "holds more than one XML document");
});

test("a sheet is read past a row, a range and a column that name no place", async () => {
  const array = `<c><f t="array" ref="${"9".repeat(40)}">1+1</f></c>`;
  const rows = `<row>${array}</row><row r="-"><c><v>7</v></c></row>`;
  const text = await read(workbook(`<worksheet><sheetData>${rows}</sheetData><col max="3" hidden="1"/></worksheet>`));
  holdsInOrder(text, "| 1 | 2 [computed]", "| 2 | 7 |", "Hidden columns: ?:C");
});

test("a slide's list has nine levels at most, and starts at 1 unless it names a number", async () => {
  const line = '<p><pPr lvl="2000000000"><buAutoNum startAt="x"/></pPr><r><t>Deep</t></r></p>';
  const file = officeFile("deep.pptx", {
    "show.xml": ['<presentation><sldIdLst><sldId r:id="s"/></sldIdLst></presentation>', { s: "slide slide.xml" }],
    "slide.xml": `<sld><spTree><sp><txBody><p><r><t>Top</t></r></p>${line}</txBody></sp></spTree></sld>`,
  });
  assert.match(await read(file), `Top\n${"  ".repeat(8)}1. Deep`);
});

test("a slide that is listed again is shown once", async () => {
  const list = `<presentation><sldIdLst>${'<sldId r:id="s"/>'.repeat(3)}</sldIdLst></presentation>`;
  const file = officeFile("again.pptx", { "show.xml": [list, { s: "slide slide.xml" }], "slide.xml": "<sld/>" });
  assert.is((await read(file)).trim(), "## Slide 1");
});

test("a sheet that is listed again is shown once", async () => {
  const list = `<workbook><sheets>${'<sheet name="Sums" r:id="s"/>'.repeat(3)}</sheets></workbook>`;
  const file = officeFile("again.xlsx", { "book.xml": [list, { s: "worksheet a.xml" }], "a.xml": "<worksheet/>" });
  assert.is((await read(file)).trim(), "## Sheet 1: Sums\n\n[No cells.]");
});

test("a cell cannot span a table of any width", async () => {
  assert.match(await read(saved("wide.html", '<table><tr><td colspan="2000000000">a</td></tr></table>')), "| a |");
});

test.run();
