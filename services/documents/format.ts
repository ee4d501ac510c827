import { extname } from "node:path";

const FORMATS = ["docx", "xlsx", "pptx", "pdf", "eml", "html", "ipynb", "sqlite"] as const;
export type Format = (typeof FORMATS)[number];

/** Enough of a file's start to tell its format. */
export const HEAD_BYTES = 16;

const OTHER_EXTENSIONS: Record<string, Format> = {
  docm: "docx",
  dotx: "docx",
  xlsm: "xlsx",
  xltx: "xlsx",
  pptm: "pptx",
  htm: "html",
};

/** Undefined for what needs no converter. Databases go by many names, so their first bytes decide. */
export function formatOf(name: string, head: Buffer): Format | undefined {
  if (head.toString("latin1", 0, HEAD_BYTES) === "SQLite format 3\0") return "sqlite";
  const extension = extname(name).slice(1).toLowerCase();
  return Object.hasOwn(OTHER_EXTENSIONS, extension)
    ? OTHER_EXTENSIONS[extension]
    : FORMATS.find((format) => format === extension);
}

/**
 * For an agent that could also read the file itself. It gets HTML unconverted, since its edits must match the source.
 */
export function needsConverter(format: Format | undefined): format is Format {
  return format !== undefined && format !== "html";
}

/** The formats whose embedded images a judge is shown, as in JobBench. */
export function holdsImages(format: Format | undefined): format is "docx" | "ipynb" {
  return format === "docx" || format === "ipynb";
}

export function imageTypeOf(head: Buffer): string | undefined {
  const start = head.toString("latin1", 0, HEAD_BYTES);
  if (start.startsWith("\x89PNG\r\n")) return "image/png";
  if (start.startsWith("\xff\xd8\xff")) return "image/jpeg";
  if (/^GIF8[79]a/.test(start)) return "image/gif";
  return /^RIFF.{4}WEBP/s.test(start) ? "image/webp" : undefined;
}
