import { chartText } from "./chart.ts";
import { canvasOf, shapeTexts } from "./drawing.ts";
import { bodyText } from "./drawing-text.ts";
import { mark, paragraphs } from "./markdown.ts";
import { all, child, children, isOn, OfficePackage, relationId, textOf } from "./office-package.ts";

export function pptxText(bytes: Buffer): string {
  const pptx = new OfficePackage(bytes);
  const root = child(pptx.xml(pptx.main), "presentation");
  if (!root) throw new Error("it is another kind of office file");
  const paths = pptx.related(pptx.main);
  const textsOn = (path: string) =>
    all(pptx.xml(path), "spTree").flatMap((tree) => shapeTexts(tree, canvasOf(pptx, path)));
  const layoutTexts = new Map<string, string[]>();
  const authors = new Map(
    ["commentAuthors", "authors"]
      .flatMap((type) => children(children(pptx.relatedXml(pptx.main, type))[0]))
      .map(({ attribs }) => [attribs.id, attribs.name]),
  );

  /** The words that a slide's layout and master put on it. Their placeholders hold only prompts. */
  function inheritedTexts(path: string): string[] {
    if (!isOn(children(pptx.xml(path))[0]?.attribs.showMasterSp ?? "1")) return [];
    const [parent] = [...pptx.related(path, "slideLayout").values()];
    if (parent === undefined || !pptx.parts[parent]) return [];
    const texts = layoutTexts.get(parent) ?? fixedTexts(pptx, parent);
    layoutTexts.set(parent, texts);
    return texts;
  }

  // This list gives the order of the slides. Their file names only give the order in which they were made.
  const listed = children(child(root, "sldIdLst")).map((entry) => paths.get(relationId(entry)) ?? "");
  // A slide is read once, or a small file could ask for any amount of work.
  return paragraphs(
    [...new Set(listed)].flatMap((path, index) => {
      const hidden = isOn(child(pptx.xml(path), "sld")?.attribs.show ?? "1") ? "" : " (hidden)";
      const notes = paragraphs([...pptx.related(path, "notesSlide").values()].flatMap(textsOn));
      const comments = all(pptx.relatedXml(path, "comments"), "cm").flatMap((first) => [first, ...all(first, "reply")]);
      return [
        `## Slide ${index + 1}${hidden}`,
        ...textsOn(path),
        ...unplacedCharts(pptx, path),
        ...inheritedTexts(path).map((text) => mark("On the layout", text)),
        notes && `Notes: ${notes}`,
        ...comments.map((comment) => {
          const text = textOf(child(comment, "text")) || bodyText(child(comment, "txBody"));
          return mark(`Comment by ${authors.get(comment.attribs.authorId) ?? "someone"}`, text);
        }),
      ];
    }),
  );
}

/** A chart may be placed in a way that `shapeTexts` does not know. */
function unplacedCharts(pptx: OfficePackage, path: string): string[] {
  const placed = all(pptx.xml(path), "chart").map((chart) => relationId(chart));
  return [...pptx.related(path, "chart")]
    .filter(([id]) => !placed.includes(id))
    .map(([, part]) => chartText(pptx.xml(part)));
}

function fixedTexts(pptx: OfficePackage, layoutPath: string): string[] {
  const layout = child(pptx.xml(layoutPath), "sldLayout");
  const master = isOn(layout?.attribs.showMasterSp ?? "1") ? pptx.relatedXml(layoutPath, "slideMaster") : undefined;
  const shapes = [...all(layout, "sp"), ...all(master, "sp")].filter((shape) => all(shape, "ph").length === 0);
  return shapes.map((shape) => bodyText(child(shape, "txBody"))).filter(Boolean);
}
