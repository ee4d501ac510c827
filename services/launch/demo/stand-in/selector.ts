import { describeSlips } from "./audit.ts";
import { readContext, slipsAt, sourceIn, subfolders } from "./context.ts";
import type { Turns } from "./conversation.ts";
import { NOT_UNDERSTOOD } from "./request.ts";

/** Checks each candidate's figures against the source, and takes the first of those with the fewest slips. */
export function* select(): Turns<string> {
  const context = yield* readContext(/^candidates\/[A-Z]+\//);
  const source = sourceIn(context);
  if (!source) return NOT_UNDERSTOOD;
  const candidates = subfolders(context, "candidates").map((id) => ({
    id,
    slips: slipsAt(context, `candidates/${id}`, source),
  }));
  const [best] = candidates.toSorted((a, b) => a.slips.length - b.slips.length);
  const why = candidates.map(({ id, slips }) => `${id} ${describeSlips(slips)}.`).join(" ");
  return `<why>${why} ${best?.id} is the first with the fewest slips.</why>\n<choice>${best?.id}</choice>`;
}
