import { unzipSync } from "fflate";
import { DomUtils } from "htmlparser2";
import { MAX_IMAGE_BYTES } from "../limits.ts";
import { localName, OfficePackage, relationId } from "./office-package.ts";

/** By element, the attribute that points to its picture. `imagedata` is how Word 2003 drew one. */
const POINTERS = new Map(Object.entries({ blip: "embed", imagedata: "id" }));

/** The pictures of the body, in its order. The archive may hold others, which a reader does not see there. */
export function* docxImages(bytes: Buffer): Generator<Buffer> {
  const docx = new OfficePackage(bytes);
  const paths = docx.related(docx.main, "image");
  const pictures = DomUtils.findAll(({ name }) => POINTERS.has(localName(name)), docx.xml(docx.main).children);
  const shown = pictures.flatMap(
    (picture) => paths.get(relationId(picture, POINTERS.get(localName(picture.name)))) ?? [],
  );
  for (const path of new Set(shown)) {
    const unpacked = unzipSync(bytes, {
      filter: ({ name, originalSize }) => name === path && originalSize <= MAX_IMAGE_BYTES,
    });
    yield* Object.values(unpacked).map((image) => Buffer.from(image));
  }
}
