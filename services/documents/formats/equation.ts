import { child, children, type Element, localName, textOf } from "./office-package.ts";

/** An Office equation on one line, as `x=(-b±√(b^2-4ac))/(2a)`. */
export function equationText(element: Element | undefined): string {
  if (!element) return "";
  const name = localName(element.name);
  const part = (partName: string) => equationText(child(element, partName));
  const parts = (partName: string) => children(element, partName).map(equationText);
  const setting = (key: string, usual: string) => child(element, `${name}Pr`, key)?.attribs["m:val"] ?? usual;
  const scripts = () => attached("_", part("sub")) + attached("^", part("sup"));
  switch (name) {
    case "t":
      return textOf(element);
    case "f":
      return setting("type", "bar") === "noBar"
        ? `${grouped(part("num"))} over ${grouped(part("den"))}`
        : `(${grouped(part("num"))}/${grouped(part("den"))})`;
    case "sSup":
    case "sSub":
    case "sSubSup":
      return grouped(part("e")) + scripts() + (startsWithWord(element.next) ? " " : "");
    case "sPre":
      return `${scripts()} ${part("e")}`;
    case "rad": {
      const degree = part("deg");
      return degree ? `root(${degree}, ${part("e")})` : `√(${part("e")})`;
    }
    case "d":
      return setting("begChr", "(") + parts("e").join(setting("sepChr", "|")) + setting("endChr", ")");
    case "nary":
      return `${setting("chr", "∫")}${scripts()} ${part("e")}`;
    case "func":
      return `${part("fName")} ${grouped(part("e"))}`;
    case "limLow":
    case "limUpp":
      return `${part("e")}${attached(name === "limLow" ? "_" : "^", part("lim"))} `;
    case "acc":
      return grouped(part("e")) + setting("chr", "\u0302");
    case "bar":
      return `bar(${part("e")})`;
    case "m":
    case "eqArr":
      return parts(name === "m" ? "mr" : "e").join("; ");
    case "mr":
      return parts("e").join(", ");
    default:
      return children(element).map(equationText).join("");
  }
}

const attached = (sign: string, script: string) => script && sign + grouped(script);

function grouped(text: string): string {
  return /^([\d.]+|\p{L}\p{M}*|\S|\([^()]*\))$/u.test(text) ? text : `(${text})`;
}

function startsWithWord(node: Element["next"]): boolean {
  return node !== null && "attribs" in node && /^[\p{L}\d]/u.test(textOf(node));
}
