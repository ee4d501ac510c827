// Documents that hold much of what a converter must show. Each function writes one, and gives its path.
import { PNG } from "./office.ts";
import { officeFile, saved } from "./reading.ts";

const WORD = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"';
const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${text}</w:t></w:r>`;
const drawn = (content) => `<w:r><w:drawing><a:graphicData>${content}</a:graphicData></w:drawing></w:r>`;
const line = (text, properties = "") => `<a:p>${properties}<a:r><a:t>${text}</a:t></a:r></a:p>`;
const numbers = (format, value) =>
  `<c:numRef><c:numCache><c:formatCode>${format}</c:formatCode><c:pt idx="0"><c:v>${value}</c:v></c:pt></c:numCache></c:numRef>`;

const CHART = `<c:chartSpace><c:chart><c:title><c:tx><c:rich>${line("Share")}</c:rich></c:tx></c:title><c:plotArea><c:lineChart>
  <c:ser><c:tx><c:v>Ours</c:v></c:tx><c:cat>${numbers("yyyy-mm-dd", 45717)}</c:cat><c:val>${numbers("0.0%", 0.25)}</c:val></c:ser></c:lineChart>
  <c:valAx><c:title><c:tx><c:rich>${line("Of sales")}</c:rich></c:tx></c:title></c:valAx></c:plotArea></c:chart></c:chartSpace>`;
const DIAGRAM = `<d:dataModel>${["Second", "Chief", "First"].map((name) => `<d:pt modelId="${name}"><d:t>${line(name)}</d:t></d:pt>`).join("")}
  <d:cxn srcId="Chief" destId="Second" srcOrd="1"/><d:cxn srcId="Chief" destId="First" srcOrd="0"/></d:dataModel>`;
const GRAPHICS = { c: "chart chart.xml", d: "diagramData diagram.xml" };

export function richDocx(): string {
  const box = `<w:txbxContent><w:p>${run("Boxed")}</w:p></w:txbxContent>`;
  const body = [
    run("$250") +
      run("1", '<w:rStyle w:val="Raised"/>') +
      run(" was ") +
      run("3", "<w:dstrike/>") +
      run("00", "<w:dstrike/>"),
    run("5 ") +
      run("m", '<w:rFonts w:ascii="Symbol"/>') +
      run("g ") +
      run("key", "<w:vanish/>") +
      run("due", '<w:highlight w:val="red"/>'),
    `${run("Table ")}<w:fldSimple w:instr="SEQ">${run("4")}</w:fldSimple><w:r><w:br w:type="page"/></w:r>${run("5")}`,
    `<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar>
      <w:instrText>FORMCHECKBOX</w:instrText><w:fldChar w:fldCharType="end"/></w:r>${run(" Agreed")}`,
    `${run("Anchor")}<mc:AlternateContent><mc:Choice>${drawn(box)}</mc:Choice><mc:Fallback><w:pict>${box}</w:pict></mc:Fallback></mc:AlternateContent>`,
    drawn('<c:chart r:id="c"/>'),
    drawn('<d:relIds r:dm="d"/>'),
    '<w:r><w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>',
    `<w:del>${drawn(`<w:txbxContent><w:p>${run("Withdrawn")}</w:p></w:txbxContent>`)}</w:del>`,
  ];
  const row = (properties, ...cells) =>
    `<w:tr><w:trPr>${properties}</w:trPr>${cells.map((text) => `<w:tc><w:p>${run(text)}</w:p></w:tc>`).join("")}</w:tr>`;
  const rest = `<w:tbl>${row("", "a", "b")}${row('<w:gridBefore w:val="1"/>', "c")}</w:tbl><w:altChunk/>`;
  return officeFile("rich.docx", {
    "word/document.xml": [
      `<w:document ${WORD}><w:body>${body.map((content) => `<w:p>${content}</w:p>`).join("")}${rest}</w:body></w:document>`,
      { ...GRAPHICS, s: "styles word/styles.xml", h: "header header.xml" },
    ],
    "word/styles.xml": `<w:styles ${WORD}><w:style w:styleId="Raised"><w:rPr><w:vertAlign w:val="superscript"/></w:rPr></w:style></w:styles>`,
    "header.xml": `<w:hdr><w:p>${run("m")}${run("2 ", '<w:rStyle w:val="Raised"/>')}<w:r><w:pict><v:textpath string="DRAFT"/></w:pict></w:r></w:p></w:hdr>`,
    "chart.xml": CHART,
    "diagram.xml": DIAGRAM,
  });
}

export function richPptx(): string {
  const shape = (id, lines) => `<p:sp><p:nvSpPr><p:cNvPr id="${id}"/></p:nvSpPr><p:txBody>${lines}</p:txBody></p:sp>`;
  const numbered = '<a:pPr><a:buAutoNum type="alphaLcParenR" startAt="2"/></a:pPr>';
  const shapes = `${shape(1, line("Plan", numbered) + line("Build", numbered))}<c:chart r:id="c"/>${shape(2, line("Ask"))}${shape(3, line("Pay"))}
    <p:cxnSp><a:stCxn id="2"/><a:endCxn id="3"/><a:tailEnd type="arrow"/></p:cxnSp><d:relIds r:dm="d"/><p:pic><a:videoFile/></p:pic>`;
  return officeFile("rich.pptx", {
    "show.xml": [
      '<p:presentation><p:sldIdLst><p:sldId r:id="s"/></p:sldIdLst></p:presentation>',
      { s: "slide slide.xml", a: "commentAuthors authors.xml" },
    ],
    "slide.xml": [
      `<p:sld show="0"><p:spTree>${shapes}</p:spTree></p:sld>`,
      { ...GRAPHICS, l: "slideLayout layout.xml", m: "comments comments.xml" },
    ],
    "layout.xml": `<p:sldLayout>${shape(1, line("Confidential"))}</p:sldLayout>`,
    "authors.xml": '<p:cmAuthorLst><p:cmAuthor id="0" name="Ann"/></p:cmAuthorLst>',
    "comments.xml": '<p:cmLst><p:cm authorId="0"><p:text>Too low</p:text></p:cm></p:cmLst>',
    "chart.xml": CHART,
    "diagram.xml": DIAGRAM,
  });
}

const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** A text that starts with `=` is a formula with no stored result, and one that starts with `<` is a cell's XML. */
function cellXml(cell) {
  if (typeof cell === "number") return `<c><v>${cell}</v></c>`;
  if (cell.startsWith("<")) return cell;
  return cell.startsWith("=")
    ? `<c><f>${escaped(cell.slice(1))}</f><v/></c>`
    : `<c t="inlineStr"><is><t>${cell}</t></is></c>`;
}

export const sheetXml = (rows, rest = "") =>
  `<worksheet><sheetData>${rows.map((row) => `<row>${row.map(cellXml).join("")}</row>`).join("")}</sheetData>${rest}</worksheet>`;

export function workbook(first, { settings = "", parts = {} } = {}) {
  const data = [
    ["Item", "Unit cost"],
    ["007", 4],
    ["b", 6],
    ["c", 11],
  ];
  return officeFile("book.xlsx", {
    "book.xml": [
      `<workbook><sheets><sheet name="Sums" r:id="a"/><sheet name="My data" r:id="b"/></sheets>${settings}
      <definedNames><definedName name="Tax">0.1+0.1</definedName><definedName name="Costs">'My data'!$B$2:$B$4</definedName></definedNames></workbook>`,
      { a: "worksheet a.xml", b: "worksheet b.xml", s: "styles styles.xml" },
    ],
    "a.xml": first,
    "b.xml": [sheetXml(data), { t: "table table.xml" }],
    "table.xml":
      '<table displayName="Stock" ref="A1:B4"><tableColumn name="Item"/><tableColumn name="Unit cost"/></table>',
    "styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="£#,##0.00"/><numFmt numFmtId="165" formatCode="dd.mm.yyyy"/></numFmts>
      <fonts><font/><font><strike/></font></fonts><fills><fill/><fill><patternFill patternType="solid"><fgColor rgb="FFFF0000"/></patternFill></fill></fills>
      <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="165"/><xf fontId="1" fillId="1"/></cellXfs></styleSheet>`,
    ...parts,
  });
}

export function richXlsx(): string {
  const power =
    '<c t="inlineStr"><is><r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r></is></c>';
  const rest = `<cols><col min="2" max="3" hidden="1"/></cols><mergeCell ref="A2:B2"/><hyperlink ref="A1" r:id="l"/>
    <headerFooter><oddHeader>&amp;C&amp;"Arial,Bold"&amp;12Draft &amp;P</oddHeader></headerFooter>`;
  const sheet = sheetXml([[power, '<c s="2"><v>45658</v></c>', '<c s="3"><v>40</v></c>']], rest).replace(
    "<row>",
    '<row hidden="1">',
  );
  const range = (cells) => `<c:numRef><c:f>'My data'!${cells}</c:f></c:numRef>`;
  const parts = {
    "drawing.xml": [
      '<wsDr><sp><txBody><p><r><t>See note</t></r></p></txBody></sp><pic><cNvPr descr="Logo"/></pic><c:chart r:id="c"/></wsDr>',
      { c: "chart chart.xml" },
    ],
    "chart.xml": `<c:chartSpace><c:chart><c:plotArea><c:pieChart><c:ser><c:tx>${range("B1")}</c:tx><c:cat>${range("$A$2:$A$4")}</c:cat>
      <c:val>${range("$B$2:$B$4")}</c:val></c:ser></c:pieChart></c:plotArea></c:chart></c:chartSpace>`,
  };
  return workbook([sheet, { d: "drawing drawing.xml", l: "hyperlink https://example.com" }], { parts });
}

export function filledXlsx(): string {
  const rows = [
    [
      1,
      '<c s="1"><f t="shared" si="0">A1*1000+$A$1</f><v>0</v></c>',
      '<c><f t="array" ref="C1:C2">A1:A2*3</f><v>0</v></c>',
    ],
    [2, '<c><f t="shared" si="0"/></c>', 0, "<c><f>NOSUCH()</f><v>7</v></c>", "=D2+C2"],
  ];
  return workbook(sheetXml(rows), { settings: '<calcPr fullCalcOnLoad="1"/>' });
}

export const TABLE = "| Item | Fee |\n|---|---|\n| Café | 12 |\n";
export const CONTRACT = `# Terms

Pay in [thirty]{.deletion author="Buyer"}[sixty]{.insertion author="Buyer"} days.[^1]
[Too high?]{.comment-start id="0" author="Seller"}The **cap** & floor[]{.comment-end id="0"} stay.

1. First
2. Second
   (a) Inner
   (b) Other

Between, $x+y$.

3. Third

${TABLE}
![A plot](${saved("plot.png", PNG)})

[^1]: Calendar days.
`;
