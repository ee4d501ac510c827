import { MAX_STYLE_DEPTH } from "../limits.ts";
import { MAX_LIST_DEPTH, spell } from "./list-numbers.ts";
import { all, child, children, type Element, integerOf, type Parent } from "./office-package.ts";

const setting = (parent: Element | undefined, ...path: [string, ...string[]]) =>
  child(parent, ...path)?.attribs["w:val"];
const byAttribute = (elements: Element[], name: string) =>
  new Map(elements.map((element) => [element.attribs[name], element]));

/** Word stores no clause numbers, and contracts cite them. Call the result on each paragraph, in order. */
export function numberer(numbering: Parent, styles: Parent): (paragraph: Element) => string {
  const lists = byAttribute(all(numbering, "num"), "w:numId");
  const definitions = byAttribute(all(numbering, "abstractNum"), "w:abstractNumId");
  const stylesById = byAttribute(all(styles, "style"), "w:styleId");
  const countsByDefinition = new Map<string | undefined, number[]>();
  const restarted = new Set<Element>();

  function inherited(paragraph: Element, name: string): string | undefined {
    let source: Element | undefined = paragraph;
    for (let depth = 0; source && depth < MAX_STYLE_DEPTH; depth++) {
      const value = setting(source, "pPr", "numPr", name);
      if (value !== undefined) return value;
      source = stylesById.get(setting(source, "pPr", "pStyle") ?? setting(source, "basedOn"));
    }
    return undefined;
  }

  return (paragraph) => {
    const list = lists.get(inherited(paragraph, "numId"));
    if (!list || child(paragraph, "pPr", "rPr", "del")) return "";
    const id = setting(list, "abstractNumId");
    const overrideAt = (depth: number) => byAttribute(children(list, "lvlOverride"), "w:ilvl").get(`${depth}`);
    const levelAt = (depth: number) =>
      child(overrideAt(depth), "lvl") ?? byAttribute(children(definitions.get(id), "lvl"), "w:ilvl").get(`${depth}`);
    const startAt = (depth: number) =>
      integerOf(setting(overrideAt(depth), "startOverride") ?? setting(levelAt(depth), "start")) ?? 1;
    const depth = integerOf(inherited(paragraph, "ilvl") ?? "0", 0, MAX_LIST_DEPTH);
    if (depth === undefined) return "";
    const level = levelAt(depth);
    if (!level) return "";

    const counts = countsByDefinition.get(id)?.slice(0, depth + 1) ?? [];
    const override = overrideAt(depth);
    const restarts = override && child(override, "startOverride") && !restarted.has(override);
    if (override) restarted.add(override);
    const last = restarts ? undefined : counts[depth];
    counts[depth] = last === undefined ? startAt(depth) : last + 1;
    countsByDefinition.set(id, counts);

    const pattern = setting(level, "lvlText")?.trim() ?? "";
    if (setting(level, "numFmt") === "bullet") return pattern && "-".repeat(depth + 1);
    return pattern.replace(/%(\d)/g, (_, digit) => {
      const format = child(level, "isLgl") ? "decimal" : setting(levelAt(digit - 1), "numFmt");
      return spell(counts[digit - 1] ?? startAt(digit - 1), format);
    });
  };
}
