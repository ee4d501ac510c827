import { oneLine } from "../../base/wording.ts";

const SUBJECT_CHARS = 72;
const REFERENCE = String.raw`(?:https?://\S+|[\w./-]*#\d+|[\da-f]{7,64}\b.*|[A-Z]+-\d+)`;
/** Git's own reading of trailers would also take a last paragraph such as "Note: this keeps the old name". */
const TRAILERS = [
  /^(?:[a-z]+-)+(?:by|id|on|to|url): .*$/gim,
  /^(?:cc|reviewers?): .*$/gim,
  new RegExp(
    `^(?:fix(?:es)?|closes?|resolves?|refs?|link|bug|issue|see-also|differential revision): *${REFERENCE}(?:, *${REFERENCE})* *$`,
    "gim",
  ),
  /^\(cherry picked from commit [\da-f]+\)$/gm,
  /^[^\w\n]*Generated with \[.*\]\(.*\)$/gm,
];

/** A commit's message less the lines that say who made and reviewed it, and where. */
export function withoutTrailers(message: string): string {
  const [subject = "", ...body] = message.replace(/\r\n?/g, "\n").trim().split("\n");
  const rest = TRAILERS.reduce((text, trailer) => text.replace(trailer, ""), body.join("\n"));
  // A squashed pull request has a line of dashes above its authors.
  return `${subject}\n${rest}`
    .replace(/\n{3,}/g, "\n\n")
    .trim()
    .replace(/\n+-{3,}$/, "");
}

export const subjectOf = (message: string): string => oneLine(message.split("\n", 1)[0] ?? "", SUBJECT_CHARS);
