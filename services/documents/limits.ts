export const MEBIBYTE = 2 ** 20;

export const MAX_DOCUMENT_BYTES = 64 * MEBIBYTE;
/** Of the XML inside an office file. Its pictures are not unpacked for its text. */
export const MAX_UNPACKED_BYTES = 128 * MEBIBYTE;
export const MAX_MEMORY_BYTES = 1024 * MEBIBYTE;
export const MAX_CONVERSION_SECONDS = 60;
export const MAX_TEXT_CHARS = 8_000_000;
export const MAX_TABLE_ROWS = 500;
/** Of mail attached to mail. */
export const MAX_ATTACHMENT_DEPTH = 3;
/** In base64 this is 5 MiB, the least that a provider allows. */
export const MAX_IMAGE_BYTES = 3.75 * MEBIBYTE;
/** Taken from one document. In base64 they must fit in the room that a converter has for its text. */
export const MAX_EMBEDDED_IMAGES = 8;
