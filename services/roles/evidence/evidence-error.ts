/** The evidence must not be shown, so no call is made. The message names a file and never quotes it. */
export class EvidenceError extends Error {
  override readonly name = "EvidenceError";
}
