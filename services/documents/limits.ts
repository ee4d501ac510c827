export const MEBIBYTE = 2 ** 20;

export const MAX_DOCUMENT_BYTES = 64 * MEBIBYTE;
/** Limits the XML inside an office file. Pictures do not count, since they are not unpacked for its text. */
export const MAX_UNPACKED_BYTES = 128 * MEBIBYTE;
/** Of the elements in an office file. The readers recurse, and some thousands exhaust the stack. */
export const MAX_XML_DEPTH = 500;
/** How many Word styles are followed, each based on the next. They may form a ring. */
export const MAX_STYLE_DEPTH = 10;
export const MAX_MEMORY_BYTES = 1024 * MEBIBYTE;
export const MAX_CONVERSION_SECONDS = 60;
export const MAX_TEXT_CHARS = 8_000_000;
/** Of one workbook. */
export const MAX_CELLS = 1_000_000;
/** For a workbook's formulas. These are well within a conversion's limits, so that the stored values are still shown. */
export const MAX_COMPUTING_CELLS = 400_000;
export const MAX_COMPUTING_SECONDS = 20;
export const MAX_COMPUTING_BYTES = 384 * MEBIBYTE;
/** Reading a PDF's drawn lines takes longer than reading its text. */
export const MAX_PAGES_SEARCHED_FOR_STRIKES = 100;
export const MAX_TABLE_ROWS = 500;
/** How deep mail may be attached to mail. */
export const MAX_ATTACHMENT_DEPTH = 3;
/** In base64 this is 5 MiB, the strictest limit of any provider. */
export const MAX_IMAGE_BYTES = 3.75 * MEBIBYTE;
/** For one document. In base64, this many must fit in a converter's output buffer. */
export const MAX_EMBEDDED_IMAGES = 8;
