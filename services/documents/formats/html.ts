import { DomUtils, ElementType, parseDocument } from "htmlparser2";
import { decodeText } from "../plain-text.ts";
import { paragraphs, table } from "./markdown.ts";
import { children, type Element, type Parent } from "./office-package.ts";

const UNSEEN = /^(script|style|template)$/;
const BLOCK =
  /^(p|div|title|section|article|header|footer|main|nav|aside|blockquote|figure|figcaption|dl|dt|dd|form|hr|caption|li)$/;
const MARKS = new Map(Object.entries({ strong: "**", b: "**", em: "*", i: "*", s: "~~", del: "~~" }));

/** What a reader sees, and then the source: a page's data and behaviour are often in its scripts. */
export function pageText(bytes: Buffer): string {
  const source = decodeText(bytes);
  if (source === undefined) throw new Error("it is not text");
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
  if (name === "img") return attribs.alt ? `[Image: ${attribs.alt}]` : "[Image]";
  if (name === "pre") return block(`\`\`\`\n${DomUtils.textContent(element).trimEnd()}\n\`\`\``);
  if (name === "table") return block(tableText(element));
  if (name === "ul" || name === "ol") return block(listText(element));
  const text = inner(element);
  if (/^h[1-6]$/.test(name)) return block(`${"#".repeat(Number(name[1]))} ${text.trim()}`);
  if (name === "a" && /^https?:/.test(attribs.href ?? "") && text !== attribs.href) return `[${text}](${attribs.href})`;
  const mark = MARKS.get(name);
  if (mark && text.trim()) return text.replace(text.trim(), (words) => `${mark}${words}${mark}`);
  return BLOCK.test(name) ? block(text) : text;
}

function listText(list: Element): string {
  let number = Number(list.attribs.start) || 1;
  const lines = children(list).map((item) => {
    const text = render(item).trim().replace(/\n+/g, "\n  ");
    if (item.name !== "li") return `  ${text}`;
    return `${list.name === "ol" ? `${number++}.` : "-"} ${text}`;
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
      for (let span = 0; span < (Number(cell.attribs.colspan) || 1); span++) {
        coveredUntil[cells.length] = index + (Number(cell.attribs.rowspan) || 1);
        cells.push(span === 0 ? inner(cell) : "");
      }
    }
    return cells;
  });
  return paragraphs([...children(element, "caption").map((caption) => inner(caption).trim()), table(grid)]);
}
