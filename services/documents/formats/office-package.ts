import { posix } from "node:path";
import { unzipSync } from "fflate";
import { DomUtils, parseDocument } from "htmlparser2";
import { MAX_UNPACKED_BYTES, MEBIBYTE } from "../limits.ts";
import { decodeText } from "../plain-text.ts";

export type Element = ReturnType<typeof DomUtils.findAll>[number];
export type Parent = Element | ReturnType<typeof parseDocument>;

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
export function relationId(element: Element): string | undefined {
  return Object.entries(element.attribs).find(([name]) => name.endsWith(":id"))?.[1];
}

export function parseXml(xml: string) {
  return parseDocument(xml, { xmlMode: true });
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
    return decodeText(Buffer.from(part.buffer, part.byteOffset, part.length)) ?? "";
  }

  xml(path: string | undefined) {
    return parseXml(this.source(path));
  }

  /** The paths of the parts that one part points to, by id. */
  related(path: string, type?: string): Map<string | undefined, string> {
    const folder = posix.dirname(path);
    const list = posix.join(folder, "_rels", `${posix.basename(path)}.rels`);
    const relations = this.parts[list] ? all(this.xml(list), "Relationship") : [];
    return new Map(
      relations
        .filter(({ attribs }) => attribs.TargetMode !== "External" && (!type || attribs.Type?.endsWith(`/${type}`)))
        .map(({ attribs }) => [attribs.Id, posix.resolve("/", folder, attribs.Target ?? "").slice(1)]),
    );
  }

  /** The one part of this type that a part points to, or an empty document. */
  relatedXml(path: string, type: string) {
    return this.xml([...this.related(path, type).values()][0]);
  }
}
