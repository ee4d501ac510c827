// Writes into a Word part's text what mammoth would drop from its runs.
import { DomUtils } from "htmlparser2";
import { MAX_STYLE_DEPTH } from "../limits.ts";
import { equationText } from "./equation.ts";
import { mark, withinSpace } from "./markdown.ts";
import { all, child, children, type Element, isOn, type Parent, parseXml, textOf } from "./office-package.ts";
import { styled, symbols } from "./run-style.ts";

/** Mammoth knows none of these, and would drop the runs in them. */
const WRAPPERS = ["fldSimple", "dir", "bdo"];

/** The content of a run that shows this text. */
export function runContent(text: string): Element[] {
  const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const lines = escaped.split("\n").map((line) => `<w:t xml:space="preserve">${indented(line)}</w:t>`);
  return children(parseXml(lines.join("<w:br/>")));
}

/** HTML would not keep the spaces that indent a diagram's outline. */
const indented = (line: string) => line.replace(/^ +(?=- )/, (spaces) => "\u00a0".repeat(spaces.length));

export function element(name: string, content: Element[] = []): Element {
  const made = parseXml(`<${name}/>`).children[0] as Element;
  detach(content);
  for (const inner of content) DomUtils.appendChild(made, inner);
  return made;
}

/** From the last, since the library searches the siblings from their end. */
function detach(content: Element[]): void {
  for (const inner of content.toReversed()) DomUtils.removeElement(inner);
}

export const run = (text: string): Element => element("w:r", runContent(text));

/** The library would search the siblings for each piece. A chart's text can have many thousand lines, and a body as many siblings. */
export function replace(old: Element, content: Element[]): void {
  detach(content);
  const { parent, prev, next } = old;
  if (!parent) return;
  const at = parent.children.indexOf(old);
  parent.children.splice(at, 1);
  Object.assign(old, { parent: null, prev: null, next: null });
  for (const [index, inner] of content.entries()) {
    parent.children.splice(at + index, 0, inner);
    Object.assign(inner, { parent, prev: content[index - 1] ?? prev, next: content[index + 1] ?? next });
  }
  if (prev) prev.next = content[0] ?? next;
  if (next) next.prev = content.at(-1) ?? prev;
}

export function writeOutRuns(xml: Parent, styles: Parent): void {
  for (const equation of [...all(xml, "oMathPara"), ...all(xml, "oMath")]) {
    const lines = equation.name.endsWith("Para") ? children(equation, "oMath") : [equation];
    replace(equation, [run(lines.map(equationText).join("\n"))]);
  }
  for (const wrapper of WRAPPERS.flatMap((name) => all(xml, name))) replace(wrapper, children(wrapper));
  for (const ruby of all(xml, "ruby")) {
    replace(ruby, runContent(`${textOf(child(ruby, "rubyBase"))}(${textOf(child(ruby, "rt"))})`));
  }
  for (const gap of all(xml, "ptab")) Object.assign(gap, { name: "w:tab", attribs: {} });
  // Mammoth drops a break of page or column, which would join the words on its two sides.
  for (const gap of [...all(xml, "cr"), ...all(xml, "br")]) Object.assign(gap, { name: "w:br", attribs: {} });
  for (const field of all(xml, "fldChar")) {
    const list = child(field, "ffData", "ddList");
    const chosen = children(list, "listEntry")[Number(child(list, "result")?.attribs["w:val"] ?? 0)];
    if (chosen) for (const text of runContent(chosen.attribs["w:val"] ?? "")) DomUtils.prepend(field, text);
  }
  const stylesById = new Map(all(styles, "style").map((style) => [style.attribs["w:styleId"], style]));
  for (const one of all(xml, "r")) writeOutStyle(one, stylesById);
}

function writeOutStyle(one: Element, stylesById: Map<string | undefined, Element>): void {
  const own = child(one, "rPr");
  const sources = [own];
  const paragraphStyle = child(one.parent as Element, "pPr", "pStyle");
  for (let pointer of [child(own, "rStyle"), paragraphStyle]) {
    for (let depth = 0; pointer && depth < MAX_STYLE_DEPTH; depth++) {
      const style = stylesById.get(pointer.attribs["w:val"]);
      sources.push(child(style, "rPr"));
      pointer = child(style, "basedOn");
    }
  }
  const property = (name: string) => sources.map((source) => child(source, name)).find(Boolean)?.attribs;
  const has = (name: string) => property(name) !== undefined && isOn(property(name)?.["w:val"] ?? "1");
  const style = { script: property("vertAlign")?.["w:val"], struck: has("strike") || has("dstrike") };
  const font = property("rFonts")?.["w:ascii"];
  const write = (piece: Element, text: string) =>
    replace(piece, runContent(has("vanish") ? withinSpace(text, (words) => mark("hidden", words)) : text));
  for (const piece of children(one, "t")) {
    const text = styled(textOf(piece), { ...style, font });
    if (text !== textOf(piece) || has("vanish")) write(piece, text);
  }
  for (const piece of children(one, "sym")) {
    const sign = String.fromCharCode(Number.parseInt(piece.attribs["w:char"] ?? "", 16) || 0xfffd);
    write(piece, styled(symbols(sign, piece.attribs["w:font"] ?? ""), style));
  }
  // Mammoth would mark these a second time.
  for (const name of ["vertAlign", "strike"]) for (const marked of children(own, name)) DomUtils.removeElement(marked);
}
