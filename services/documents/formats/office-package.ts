import { posix } from "node:path";
import { unzipSync } from "fflate";
import { DomHandler, DomUtils, Parser } from "htmlparser2";
import { decodeText } from "../../base/parsing/decode-text.ts";
import { MAX_UNPACKED_BYTES, MAX_XML_DEPTH, MEBIBYTE } from "../limits.ts";

export type Element = ReturnType<typeof DomUtils.findAll>[number];
export type Parent = Element | DomHandler["root"];

const COMPOUND_FILE_MARK = "d0cf11e0";

/** Each program picks its own XML namespace prefixes, so names are compared without them. */
export const localName = (name: string) => name.slice(name.indexOf(":") + 1);

export function all(parent: Parent | undefined, name: string): Element[] {
  return DomUtils.findAll((element) => localName(element.name) === name, parent?.children ?? []);
}

export function children(parent: Parent | undefined, name?: string): Element[] {
  return (parent?.children ?? []).filter(DomUtils.isTag).filter((child) => !name || localName(child.name) === name);
}

/** The element that this path of names leads to. */
export function child(parent: Parent | undefined, name: string, ...rest: string[]): Element | undefined {
  return rest.reduce((found, next) => children(found, next)[0], children(parent, name)[0]);
}

export function textOf(element: Element | undefined): string {
  return element ? DomUtils.textContent(element) : "";
}

/** The id by which an element points to another part. */
export function relationId(element: Element, attribute = "id"): string | undefined {
  return Object.entries(element.attribs).find(([name]) => name.endsWith(`:${attribute}`))?.[1];
}

export const isOn = (value: string | undefined) => value === "1" || value === "true" || value === "on";

/** Undefined unless it is a whole number within these bounds. */
export function integerOf(value: string | undefined, least = -Infinity, most = Infinity): number | undefined {
  const number = Number(value);
  return Number.isSafeInteger(number) && number >= least && number <= most ? number : undefined;
}

class BoundedHandler extends DomHandler {
  override onopentag(name: string, attributes: Record<string, string>): void {
    if (this.tagStack.length > MAX_XML_DEPTH) throw new Error(`its XML is nested over ${MAX_XML_DEPTH} levels deep`);
    super.onopentag(name, attributes);
  }
}

export function parseXml(xml: string) {
  const handler = new BoundedHandler(undefined, { xmlMode: true });
  new Parser(handler, { xmlMode: true }).end(xml);
  return handler.root;
}

/** The XML parts of a docx, xlsx or pptx file. */
export class OfficePackage {
  readonly parts: Record<string, Uint8Array>;
  readonly main: string;

  constructor(bytes: Buffer) {
    if (bytes.toString("hex", 0, 4) === COMPOUND_FILE_MARK)
      throw new Error("it has a password, or is in the format of Office 2003");
    if (bytes.toString("latin1", 0, 2) !== "PK") throw new Error("it is not a zip archive, as office files are");
    let unpacked = 0;
    // A part is unpacked into a buffer of its declared size, so understating that size cannot get past the limit.
    this.parts = unzipSync(bytes, {
      filter({ name, size, originalSize }) {
        if (!/\.(xml|rels)$/i.test(name)) return false;
        unpacked += Math.max(size, originalSize);
        if (unpacked > MAX_UNPACKED_BYTES)
          throw new Error(`it unpacks to more than ${MAX_UNPACKED_BYTES / MEBIBYTE} MiB`);
        return true;
      },
    });
    const [main] = this.related("", "officeDocument").values();
    if (!main) throw new Error("the archive holds no office document");
    this.main = main;
  }

  source(path: string | undefined): string {
    if (path === undefined) return "";
    const part = this.parts[path];
    if (!part) throw new Error(`its part ${path} is missing`);
    const text = decodeText(Buffer.from(part.buffer, part.byteOffset, part.length));
    if (text === undefined) throw new Error(`the encoding of its part ${path} is not UTF-8; save the file again`);
    return text;
  }

  xml(path: string | undefined) {
    const xml = parseXml(this.source(path));
    // Mammoth's parser stalls on such a part.
    if (children(xml).length > 1) throw new Error(`its part ${path} holds more than one XML document`);
    return xml;
  }

  /** The paths of the parts that one part points to, by id. */
  related(path: string, type?: string): Map<string | undefined, string> {
    const folder = posix.dirname(path);
    return new Map(
      this.#relations(path)
        .filter(({ attribs }) => attribs.TargetMode !== "External" && (!type || attribs.Type?.endsWith(`/${type}`)))
        .map(({ attribs }) => [attribs.Id, posix.resolve("/", folder, attribs.Target ?? "").slice(1)]),
    );
  }

  /** The addresses that one part links to, by id. */
  links(path: string): Map<string | undefined, string> {
    const links = this.#relations(path).filter(({ attribs }) => attribs.Type?.endsWith("/hyperlink"));
    return new Map(links.map(({ attribs }) => [attribs.Id, attribs.Target ?? ""]));
  }

  #relations(path: string): Element[] {
    const list = posix.join(posix.dirname(path), "_rels", `${posix.basename(path)}.rels`);
    return this.parts[list] ? all(this.xml(list), "Relationship") : [];
  }

  /** The one part of this type that a part points to, or an empty document. */
  relatedXml(path: string, type: string) {
    return this.xml([...this.related(path, type).values()][0]);
  }
}
