import { paragraphs, table } from "./markdown.ts";
import { all, child, children, type Element, localName, OfficePackage, relationId, textOf } from "./office-package.ts";

const FURNITURE = /^(sldNum|sldImg)$/;

export function pptxText(bytes: Buffer): string {
  const pptx = new OfficePackage(bytes);
  const root = child(pptx.xml(pptx.main), "presentation");
  if (!root) throw new Error("it is another kind of office file");
  const paths = pptx.related(pptx.main);
  // This list gives the order of the slides. Their file names only give the order in which they were made.
  return paragraphs(
    children(child(root, "sldIdLst")).flatMap((entry, index) => {
      const path = paths.get(relationId(entry)) ?? "";
      const slide = child(pptx.xml(path), "sld");
      const hidden = /^(0|false)$/.test(slide?.attribs.show ?? "") ? " (hidden)" : "";
      const notes = paragraphs(all(pptx.relatedXml(path, "notesSlide"), "spTree").flatMap(shapeTexts));
      const related = (type: string) => [...pptx.related(path, type).values()].map((part) => pptx.xml(part));
      return [
        `## Slide ${index + 1}${hidden}`,
        ...all(slide, "spTree").flatMap(shapeTexts),
        ...related("diagramData").map((diagram) => all(diagram, "p").map(lineOf).filter(Boolean).join("\n")),
        ...related("chart").flatMap((chart) => all(chart, "chart").map(chartText)),
        notes && `Notes: ${notes}`,
      ];
    }),
  );
}

function shapeTexts(shape: Element): string[] {
  switch (localName(shape.name)) {
    case "sp": {
      const type = child(shape, "nvSpPr", "nvPr", "ph")?.attribs.type ?? "";
      const text = FURNITURE.test(type) ? "" : bodyText(shape);
      return [text && /^(title|ctrTitle)$/.test(type) ? `### ${text}` : text];
    }
    case "tbl":
      return [table(children(shape, "tr").map((row) => children(row, "tc").map(bodyText)))];
    case "pic": {
      const description = all(shape, "cNvPr")[0]?.attribs.descr;
      return [description ? `[Image: ${description}]` : "[Image]"];
    }
    case "AlternateContent":
      return children(shape).slice(0, 1).flatMap(shapeTexts);
    default:
      return children(shape).flatMap(shapeTexts);
  }
}

function bodyText(shape: Element): string {
  const indent = (paragraph: Element) => "  ".repeat(Number(child(paragraph, "pPr")?.attribs.lvl) || 0);
  const lines = children(child(shape, "txBody"), "p").map((paragraph) => indent(paragraph) + lineOf(paragraph));
  return lines.filter((line) => line.trim()).join("\n");
}

function lineOf(paragraph: Element): string {
  return children(paragraph)
    .map((run) => (localName(run.name) === "br" ? "\n" : all(run, "t").map(textOf).join("")))
    .join("");
}

function chartText(chart: Element): string {
  const values = (series: Element | undefined, ...names: string[]) => {
    const points: string[] = [];
    for (const point of names.flatMap((name) => all(child(series, name), "pt")))
      points[Number(point.attribs.idx)] ??= textOf(child(point, "v"));
    return Array.from(points, (point) => point ?? "");
  };
  const series = all(chart, "ser");
  const rows = series.map((one) => [all(child(one, "tx"), "v").map(textOf).join(" "), ...values(one, "val", "yVal")]);
  const title = all(child(chart, "title"), "p").map(lineOf).join(" ");
  return paragraphs([
    title ? `[Chart: ${title}]` : "[Chart]",
    table([["Series", ...values(series[0], "cat", "xVal")], ...rows]),
  ]);
}
