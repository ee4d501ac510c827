import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import declaredEncoding from "html-encoding-sniffer";
import { DomUtils, ElementType, parseDocument } from "htmlparser2";
import { isWholeText, WRONG_ENCODING } from "../../base/parsing/decode-text.ts";
import { spell } from "./list-numbers.ts";
import { mark, paragraphs, table, withinSpace } from "./markdown.ts";
import { all, children, type Element, integerOf, type Parent } from "./office-package.ts";
import { styled } from "./run-style.ts";

/** As in a browser. */
const MAX_COLUMN_SPAN = 1_000;
const UNSEEN = /^(script|style|template|annotation)$/;
const BLOCK =
  /^(p|div|title|section|article|header|footer|main|nav|aside|blockquote|figure|figcaption|dl|dt|dd|form|hr|caption|li|details|summary|address|fieldset|legend|center|text)$/;
const SIGNS = new Map(Object.entries({ strong: "**", b: "**", em: "*", i: "*", mark: "==" }));
const LIST_FORMATS = new Map(Object.entries({ a: "lowerLetter", A: "upperLetter", i: "lowerRoman", I: "upperRoman" }));
const EMBEDDED = new Map(
  Object.entries({
    canvas: "Drawing",
    video: "Video",
    audio: "Audio",
    iframe: "Frame",
    object: "Embedded object",
    embed: "Embedded object",
  }),
);
/** MathML's layouts, by the signs between their parts. */
const MATH_SIGNS = new Map(
  Object.entries({ mfrac: "/", msup: "^", msub: "_", msubsup: "_^", munder: "_", mover: "^", munderover: "_^" }),
);

/** What a reader sees, and then the source: a page's data and behaviour are often in its scripts. */
export function pageText(bytes: Buffer): string {
  const source = legacyHookDecode(bytes, declaredEncoding(bytes, { defaultEncoding: "UTF-8" }).toLowerCase());
  if (!isWholeText(source, bytes)) throw new Error(WRONG_ENCODING);
  return paragraphs([htmlText(source), "## The page's source", source]);
}

export function htmlText(html: string): string {
  return inner(parseDocument(html))
    .replace(/\n(?: *\n)+/g, "\n\n")
    .trim();
}

function inner(parent: Parent): string {
  const parts = parent.children.map((node) => {
    if (node.type === ElementType.Text) return node.data.replace(/[ \t\r\n]+/g, " ");
    return DomUtils.isTag(node) ? render(node) : "";
  });
  return parts.map((part, index) => (parts[index - 1]?.endsWith("\n") ? part.replace(/^ /, "") : part)).join("");
}

function render(element: Element): string {
  const { name, attribs } = element;
  const block = (text: string) => `\n\n${text.trim()}\n\n`;
  if (UNSEEN.test(name)) return "";
  if (name === "br") return "\n";
  if (name === "img") return mark("Image", attribs.alt);
  const embedded = EMBEDDED.get(name);
  if (embedded) return mark(embedded, attribs.title ?? attribs["aria-label"]);
  if (name === "input" || name === "select") return fieldText(element);
  const signs = MATH_SIGNS.get(name);
  if (signs)
    return children(element)
      .map((part, index) => `${signs[index - 1] ?? ""}(${render(part)})`)
      .join("");
  if (name === "pre") return block(`\`\`\`\n${DomUtils.textContent(element).trimEnd()}\n\`\`\``);
  if (name === "table") return block(tableText(element));
  if (name === "ul" || name === "ol") return block(listText(element));
  const text = emphasised(inner(element), element);
  if (name === "msqrt") return `√(${text})`;
  if (/^h[1-6]$/.test(name)) return block(`${"#".repeat(Number(name[1]))} ${text.trim()}`);
  if (name === "a" && /^https?:/.test(attribs.href ?? "") && text !== attribs.href) return `[${text}](${attribs.href})`;
  return BLOCK.test(name) ? block(text) : text;
}

/** By the element's name and its own `style`. Style sheets are not applied. */
function emphasised(text: string, { name, attribs }: Element): string {
  const { style = "" } = attribs;
  const align = /vertical-align:\s*(sup|sub)/i.exec(style)?.[1]?.toLowerCase() ?? name;
  const script = align === "sup" ? "superscript" : align === "sub" ? "subscript" : undefined;
  const struck = /^(s|del|strike)$/.test(name) || /line-through/i.test(style);
  const isHidden = "hidden" in attribs || /display:\s*none/i.test(style);
  const sign = SIGNS.get(name);
  if (!script && !struck && !isHidden && !sign && name !== "u" && name !== "ins") return text;
  return withinSpace(styled(text, { script, struck }), (words) => {
    if (isHidden) return mark("hidden", words);
    return name === "u" || name === "ins" ? `<u>${words}</u>` : `${sign ?? ""}${words}${sign ?? ""}`;
  });
}

function fieldText(field: Element): string {
  const { type = "text", value } = field.attribs;
  if (type === "hidden") return "";
  if (type === "checkbox" || type === "radio") return "checked" in field.attribs ? "☒" : "☐";
  const options = all(field, "option");
  const chosen = options.filter(({ attribs }) => "selected" in attribs);
  return mark("Field", value ?? (chosen.length > 0 ? chosen : options.slice(0, 1)).map(inner).join(", "));
}

function listText(list: Element): string {
  let number = integerOf(list.attribs.start || undefined) ?? 1;
  const lines = children(list).map((item) => {
    const text = render(item).trim().replace(/\n+/g, "\n  ");
    if (item.name !== "li") return `  ${text}`;
    number = integerOf(item.attribs.value || undefined) ?? number;
    return `${list.name === "ol" ? `${spell(number++, LIST_FORMATS.get(list.attribs.type ?? ""))}.` : "-"} ${text}`;
  });
  return lines.join("\n");
}

function tableText(element: Element): string {
  const rows = children(element).flatMap((part) => (part.name === "tr" ? [part] : children(part, "tr")));
  /** By column, the row before which a merged cell ends. */
  const coveredUntil: number[] = [];
  const grid = rows.map((row, index) => {
    const cells: string[] = [];
    for (const cell of children(row)) {
      while ((coveredUntil[cells.length] ?? 0) > index) cells.push("");
      for (let span = 0; span < Math.min(integerOf(cell.attribs.colspan, 1) ?? 1, MAX_COLUMN_SPAN); span++) {
        coveredUntil[cells.length] = index + (Number(cell.attribs.rowspan) || 1);
        cells.push(span === 0 ? emphasised(inner(cell), cell) : "");
      }
    }
    return cells;
  });
  return paragraphs([...children(element, "caption").map((caption) => inner(caption).trim()), table(grid)]);
}
