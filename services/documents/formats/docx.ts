import { strToU8, zipSync } from "fflate";
import { DomUtils } from "htmlparser2";
import mammoth from "mammoth";
import { numberer } from "./docx-numbering.ts";
import { htmlText } from "./html.ts";
import { paragraphs } from "./markdown.ts";
import { all, child, type Element, localName, OfficePackage, type Parent, parseXml, textOf } from "./office-package.ts";

const STYLE_MAP = ["comment-reference => sup", "p[style-name='Title'] => h1:fresh"];
const CHANGES = { ins: "inserted", moveTo: "inserted", del: "deleted", moveFrom: "deleted" };

/** Mammoth reads the body. What it would drop, numbering and tracked changes, is first written into the text. */
export async function docxText(bytes: Buffer, redlines: boolean): Promise<string> {
  const docx = new OfficePackage(bytes);
  const related = (type: string) => [...docx.related(docx.main, type).values()];
  const prepared = (path: string) => {
    const xml = docx.xml(path);
    if (redlines) markChanges(xml);
    else acceptChanges(xml);
    return xml;
  };
  const labelOf = numberer(docx.relatedXml(docx.main, "numbering"), docx.relatedXml(docx.main, "styles"));
  for (const path of [docx.main, ...related("footnotes"), ...related("endnotes")]) {
    const xml = prepared(path);
    for (const paragraph of all(xml, "p")) {
      const label = labelOf(paragraph);
      const properties = child(paragraph, "pPr");
      if (label && properties) DomUtils.append(properties, run(`${label} `));
    }
    // Mammoth leaves out equations.
    for (const equation of all(xml, "oMath")) {
      const parent = equation.parent && DomUtils.isTag(equation.parent) ? equation.parent : undefined;
      if (parent) DomUtils.prepend(localName(parent.name) === "oMathPara" ? parent : equation, run(wordsOf(equation)));
    }
    docx.parts[path] = strToU8(DomUtils.getOuterHTML(xml, { xmlMode: true }));
  }
  // The numbers are in the text by now. With these definitions mammoth would make lists, and number them again.
  for (const path of related("numbering")) delete docx.parts[path];
  const { value } = await mammoth.convertToHtml(
    { buffer: Buffer.from(zipSync(docx.parts, { level: 0 })) },
    { styleMap: STYLE_MAP, convertImage: mammoth.images.imgElement(async () => ({ src: "" })) },
  );
  const margin = (type: string, name: string) => {
    const texts = related(type).map((path) => all(prepared(path), "p").map(wordsOf).join(" ").trim());
    return [...new Set(texts)].filter(Boolean).map((text) => `[${name}: ${text}]`);
  };
  const body = htmlText(
    value
      .replace(/ ?<a href="#(?:footnote|endnote|comment)-ref-[^"]*">↑<\/a>/g, "")
      // A comment's mark would look like a footnote's.
      .replace(/(<a href="#comment-[^>]*>\[)/g, "$1comment "),
  );
  return paragraphs([...margin("header", "Header"), body, ...margin("footer", "Footer")]);
}

function wordsOf(element: Element): string {
  const pieces = DomUtils.findAll(({ name }) => /^(t|tab)$/.test(localName(name)), element.children);
  return pieces.map((piece) => (localName(piece.name) === "t" ? textOf(piece) : " ")).join("");
}

function run(text: string): Element {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return parseXml(`<w:r><w:t xml:space="preserve">${escaped}</w:t></w:r>`).children[0] as Element;
}

/** Mammoth itself accepts insertions and deletions, but not moves. */
function acceptChanges(xml: Parent): void {
  for (const moved of all(xml, "moveFrom")) moved.name = "w:del";
  for (const moved of all(xml, "moveTo")) moved.name = "w:ins";
}

function markChanges(xml: Parent): void {
  for (const text of all(xml, "delText")) text.name = "w:t";
  for (const [name, verb] of Object.entries(CHANGES)) {
    for (const change of all(xml, name)) {
      // An empty change marks a paragraph's end or a table's row, whose text has change marks of its own.
      if (change.children.length === 0) {
        DomUtils.removeElement(change);
        continue;
      }
      const author = change.attribs["w:author"];
      change.name = "w:ins";
      DomUtils.prependChild(change, run(`[${verb}${author ? ` by ${author}` : ""}: `));
      DomUtils.appendChild(change, run("]"));
    }
  }
}
