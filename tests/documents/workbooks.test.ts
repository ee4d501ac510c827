import { test } from "uvu";
import * as assert from "uvu/assert";
import { holdsInOrder, read } from "./reading.ts";
import { filledXlsx, richXlsx, sheetXml, workbook } from "./samples.ts";

async function assertResults(results, shown) {
  const text = await read(workbook(sheetXml(results.map(([formula]) => [formula]))));
  for (const [index, [formula, result]] of results.entries())
    holdsInOrder(text, `| ${index + 1} | ${shown(result)} {${formula}} |`);
}

test("a formula with no stored result is computed, and marked so", () =>
  assertResults(
    [
      ["=SUM('My data'!B:B)", 21],
      ["=A1*Tax", 4.2],
      ["=MAX(Stock[Unit cost])", 11],
      ["=Stock[[#This Row],[Unit cost]]-1", 10],
      ['=_xlfn.XLOOKUP("007",Stock[Item],Costs)', 4],
      ["=SUMPRODUCT(--(Costs>5),Costs)", 17],
      ['=IF(A1>20,"high"&"!","low")', "high!"],
      ["=A1<0", "FALSE"],
      ["=1234567.891/3", 411522.630333333],
      ["=1/0", "#DIV/0!"],
    ],
    (value) => `${value} [computed]`,
  ));

test("a value that cannot be had is never made up, nor is one that rests on it", () =>
  assertResults(
    [
      ["=IFERROR(NOSUCH(1),0)", "the function NOSUCH is not supported"],
      ["=IFERROR(A1,0)", "it needs A1"],
      ["=COUNT(A1:A2)", "it needs A1"],
      ["=[1]Other!A1", "it reads another file"],
      ['=WEBSERVICE("x")', "the function WEBSERVICE is not supported"],
      ["=TODAY()", "TODAY changes each time"],
      ["=A7+1", "it refers to itself"],
      ["=SUMPRODUCT(ROUND(Costs,0))", "ROUND is not supported here with several values"],
      ["=IFERROR(SUMPRODUCT(-Costs),0)", "SUMPRODUCT is not supported here with several values"],
      ["=SUM(1", "its brackets do not match"],
      ["=1 2", "its form is not supported"],
      ["=Rate*2", "the name Rate is not known"],
      ["=Costs*2", "it gives several values, and is not saved as an array formula"],
    ],
    (cause) => `[no stored result, and not computed: ${cause}]`,
  ));

test("filled formulas, arrays and placeholder zeros are computed, and stored results are kept", async () => {
  const text = await read(filledXlsx());
  holdsInOrder(text, "may differ from Excel's", "£1,001.00 [computed]", "3 [computed]");
  holdsInOrder(text, "| 2001 [computed] {filled from B1} | 6 [computed] | 7 {=NOSUCH()} | 13 [computed]");
  assert.not.match(await read(workbook(sheetXml([["<c><f>1+1</f><v>0</v></c>"]]))), "computed");
});

test("a long chain is computed, and a formula that needs too much memory leaves the rest shown", async () => {
  const chain = Array.from({ length: 3_000 }, (_, index) => [`=A${index + 2}+1`]);
  holdsInOrder(await read(workbook(sheetXml(chain))), "| 1 | 3000 [computed]");
  const swelling = sheetXml([["kept", "=SUM('My data'!C1:XFD1000000*2)"]]);
  holdsInOrder(
    await read(workbook(swelling)),
    "| kept | [no stored result, and not computed: computing this workbook failed]",
  );
});

test("a very long word in one formula leaves time to compute the others", async () => {
  const sheet = sheetXml([["=1+1"], [`=${"a".repeat(300_000)}`]]);
  holdsInOrder(await read(workbook(sheet)), "| 1 | 2 [computed]", "| 2 | [no stored result, and not computed");
});

test("a sheet shows its styles, what is hidden, and what is drawn over it", async () => {
  const text = await read(richXlsx());
  holdsInOrder(text, "| 10⁶ | 01.01.2025 | ~~40~~ |", "[Hidden rows: 1]", "[Hidden columns: B:C]", "[Merged: A2:B2]");
  holdsInOrder(
    text,
    "[Filled with #FF0000: C1]",
    "[Link on A1: https://example.com]",
    "[Header: Draft [page]]",
    "See note",
  );
  holdsInOrder(text, "[Image: Logo]", "[Chart] Kind: pie.", "| Series | 007 | b | c |", "| Unit cost | 4 | 6 | 11 |");
});

test("a workbook that counts from 1904 shifts its days, and not its lengths of time or its written dates", async () => {
  const cells = ['<c s="1"><v>1.5</v></c>', '<c s="2"><v>1</v></c>', '<c s="2" t="d"><v>2025-03-01T00:00:00</v></c>'];
  const styles = `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="[h]:mm"/></numFmts>
    <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/></cellXfs></styleSheet>`;
  const book = workbook(sheetXml([cells]), { settings: '<workbookPr date1904="1"/>', parts: { "styles.xml": styles } });
  holdsInOrder(await read(book), "| 1 | 36:00 | 1904-01-02 | 2025-03-01 |");
});

test.run();
