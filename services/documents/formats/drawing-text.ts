// The text of DrawingML, in which slides, shapes, diagrams and charts are written.

import { equationText } from "./equation.ts";
import { MAX_LIST_DEPTH, spell } from "./list-numbers.ts";
import { child, children, type Element, integerOf, localName, relationId, textOf } from "./office-package.ts";
import { joinStruck, styled, symbols } from "./run-style.ts";

/** The addresses of a part's links, by id. */
export type Links = ReadonlyMap<string | undefined, string>;

const NUMBER_FORMATS = { alphaLc: "lowerLetter", alphaUc: "upperLetter", romanLc: "lowerRoman", romanUc: "upperRoman" };

/** The paragraphs of a text body, a line each, with their depth and numbers. */
export function bodyText(body: Element | undefined, links?: Links): string {
  const counts: (number | undefined)[] = [];
  const lines = children(body, "p").flatMap((paragraph) => {
    const line = children(paragraph)
      .map((run) => runText(run, links))
      .join("");
    if (!line.trim()) return [];
    const depth = Math.min(integerOf(child(paragraph, "pPr")?.attribs.lvl, 0) ?? 0, MAX_LIST_DEPTH);
    const numbering = child(paragraph, "pPr", "buAutoNum")?.attribs;
    const number = numbering && (counts[depth] ?? (integerOf(numbering.startAt) ?? 1) - 1) + 1;
    counts.length = depth;
    counts[depth] = number;
    return "  ".repeat(depth) + (number === undefined ? "" : label(number, numbering?.type)) + line;
  });
  return joinStruck(lines.join("\n"));
}

function label(number: number, type = ""): string {
  const text = spell(number, Object.entries(NUMBER_FORMATS).find(([start]) => type.startsWith(start))?.[1]);
  if (type.endsWith("ParenBoth")) return `(${text}) `;
  return type.endsWith("ParenR") ? `${text}) ` : `${text}. `;
}

function runText(run: Element, links: Links | undefined): string {
  const name = localName(run.name);
  if (name === "br") return "\n";
  if (name === "m") return children(run).map(equationText).join("");
  if (name === "AlternateContent")
    return children(children(run)[0])
      .map((inner) => runText(inner, links))
      .join("");
  const properties = child(run, "rPr");
  const { baseline = "0", strike = "noStrike" } = properties?.attribs ?? {};
  const rise = Number.parseFloat(baseline);
  const symbolFont = child(properties, "sym")?.attribs.typeface ?? "";
  const stored = textOf(child(run, "t")).replace(/[\uf020-\uf0ff]/g, (sign) => symbols(sign, symbolFont));
  const text = styled(stored, {
    script: rise ? (rise > 0 ? "superscript" : "subscript") : undefined,
    struck: strike !== "noStrike",
    font: child(properties, "latin")?.attribs.typeface,
  });
  const link = child(properties, "hlinkClick");
  const address = link && links?.get(relationId(link));
  return address && address !== text ? `[${text}](${address})` : text;
}
