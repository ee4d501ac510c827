// What a person sees in a document is in its text, or has a mark there.
import { test } from "uvu";
import * as assert from "uvu/assert";
import { equationText } from "../../services/documents/formats/equation.ts";
import { htmlText } from "../../services/documents/formats/html.ts";
import { child, parseXml } from "../../services/documents/formats/office-package.ts";
import { holdsInOrder, read, saved } from "./reading.ts";
import { richDocx, richPptx } from "./samples.ts";

const CHART_TEXT =
  "[Chart: Share] Kind: line. Axes: Of sales.\n\n| Series | 2025-03-01 |\n| --- | --- |\n| Ours | 25.0% |";

test("docx shows runs, fields, boxes, charts and diagrams in their places", async () => {
  const text = await read(richDocx());
  holdsInOrder(
    text,
    "[Header: m² [WordArt: DRAFT]]",
    "$250¹ was ~~300~~",
    "5 μg [hidden: key]==due==",
    "Table 4\n5",
    "☒ Agreed",
  );
  holdsInOrder(
    text,
    "Anchor\n\n[Text box]\n\nBoxed\n\n[End of text box]",
    CHART_TEXT,
    "[Diagram]\n- Chief",
    "- First",
    "- Second",
  );
  holdsInOrder(text, "[Embedded object: Excel.Sheet.12]", "|  | c |", "[Embedded document, not shown]");
  assert.not.match(text, /Boxed.*Boxed|Withdrawn/s);
});

test("pptx shows numbers, connectors, charts, diagrams, the layout's words and comments", async () => {
  const text = await read(richPptx());
  holdsInOrder(text, "Slide 1 (hidden)", "b) Plan\nc) Build", CHART_TEXT, "[Connector: Ask --> Pay]");
  holdsInOrder(
    text,
    "[Diagram]\n- Chief\n  - First\n  - Second",
    "[Video]",
    "[On the layout: Confidential]",
    "[Comment by Ann: Too low]",
  );
});

function pdf(content, annotations = []) {
  const japanese = `/Subtype/Type0/BaseFont/HeiseiMin-W3/Encoding/90ms-RKSJ-H/DescendantFonts[<</Type/Font/Subtype/CIDFontType0
    /BaseFont/HeiseiMin-W3/CIDSystemInfo<</Registry(Adobe)/Ordering(Japan1)/Supplement 2>>/FontDescriptor<</FontName/HeiseiMin-W3/Flags 6>>>>]`;
  return saved(
    "page.pdf",
    `%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 400 400]/Contents 4 0 R/Annots[${annotations.map((_, index) => `${index + 5} 0 R`).join(" ")}]
/Resources<</Font<</L<</Type/Font/Subtype/Type1/BaseFont/Courier>>/J<</Type/Font${japanese}>>>>>>>> endobj
4 0 obj <</Length ${content.length}>> stream\n${content}\nendstream endobj
${annotations.map((entries, index) => `${index + 5} 0 obj <</Type/Annot${entries}>> endobj`).join("\n")}
trailer <</Root 1 0 R>>\n`,
  );
}

test("pdf shows Japanese whose font is not embedded", async () => {
  holdsInOrder(await read(pdf("BT /J 12 Tf 10 300 Td <8fa49569> Tj ET")), "商品");
});

test("pdf shows fields beside their labels, markup, and struck words but not rules", async () => {
  const content = `BT /L 10 Tf 10 300 Td (Total:) Tj 0 -30 Td (Paid) Tj 0 -30 Td (was 40 now 30) Tj 0 -30 Td (Kept) Tj ET
    34 243 m 46 243 l S 0 213 m 400 213 l S`;
  const text = await read(
    pdf(content, [
      "/Subtype/Widget/FT/Tx/T(total)/V(99.50)/Rect[100 295 200 315]",
      "/Subtype/Widget/FT/Btn/T(paid)/V/Yes/AS/Yes/AP<</N<</Yes 4 0 R>>>>/Rect[100 265 115 280]",
      "/Subtype/Widget/FT/Ch/T(unit)/V(e)/Opt[[(d)(Dollar)][(e)(Euro)]]/Rect[100 65 200 80]",
      "/Subtype/Widget/FT/Tx/T(unseen)/V(1)/F 2/Rect[100 5 200 20]",
      "/Subtype/Text/T(Ann)/Contents(No receipt)/Rect[0 0 9 9]",
    ]),
  );
  holdsInOrder(
    text,
    "Total: [Field total: 99.50]",
    "Paid [Field paid: ☒]",
    "now 30 [struck through, at about: 40]",
    "\nKept\n",
  );
  holdsInOrder(text, "[Comment by Ann: No receipt]", "[Field unit: Euro]");
  assert.not.match(text, "unseen");
});

test("a mail is shown as its HTML, with scripts, struck words and fields", async () => {
  const html =
    'm<sup>2</sup> <span style="text-decoration: line-through">40</span> <input value=30> <ol type=a><li>One</ol>';
  const mail = `From: a@example.com\nContent-Type: multipart/alternative; boundary=cut\n\n--cut\n\nOpen this in a browser.
--cut\nContent-Type: text/html\n\n${html}\n--cut--\n`;
  holdsInOrder(await read(saved("rich.eml", mail)), "m² ~~40~~ [Field: 30]", "a. One");
});

test("a tower of powers is read once, however high", () => {
  const tower = `${"<sSup><e><t>x</t></e><sup>".repeat(41)}<t>2</t>${"</sup></sSup>".repeat(41)}`;
  assert.is(equationText(child(parseXml(tower), "sSup")), `${"x^(".repeat(40)}x^2${")".repeat(40)}`);
});

test("a list may count from zero, and a cell with a senseless span keeps its words", () => {
  assert.is(htmlText("<ol start=0><li>a<li>b<li value=0>c</ol>"), "0. a\n1. b\n0. c");
  assert.is(htmlText('<ol start=""><li>a</ol>'), "1. a");
  assert.is(htmlText("<table><tr><td colspan=-1>a<td>b</table>"), "| a | b |\n| --- | --- |");
});

test.run();
