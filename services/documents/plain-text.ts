import { imageTypeOf } from "./format.ts";

/** Undefined when the bytes are not text. They may end within a character. */
export function decodeText(bytes: Buffer): string | undefined {
  const decode = (encoding: string) => new TextDecoder(encoding).decode(bytes, { stream: true });
  const mark = bytes.toString("hex", 0, 2);
  if (mark === "fffe") return decode("utf-16le");
  if (mark === "feff") return decode("utf-16be");
  if (bytes.includes(0)) return undefined;
  const text = decode("utf-8");
  // Excel saves CSV in the Windows code page. One bad byte among good UTF-8 is only damage.
  const isCodePage = text.includes("\uFFFD") && !/[\u0080-\uFFFC]/.test(text) && !bytes.includes("\uFFFD");
  return isCodePage ? decode("windows-1252") : text;
}

/** What stands in the place of a document that has no text to show. */
export const unshown = (note: string): string => `[Not shown as text: ${note}.]`;

export function describeBinary(head: Buffer, size: number): string {
  const type = imageTypeOf(head);
  return type ? `an image (${type}) of ${size} bytes` : `a binary file of ${size} bytes`;
}
