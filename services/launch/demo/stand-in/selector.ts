import { describeSlips } from "./audit.ts";
import { readContext, slipsAt, sourceIn, subfolders } from "./context.ts";
import type { Turns } from "./conversation.ts";
import { NOT_UNDERSTOOD } from "./request.ts";

interface Checked {
  id: string;
  slips: string[];
}

/** Checks each candidate's figures against the source. `conclude` gets them with the fewest slips first. */
function* weigh(conclude: (best: Checked, others: Checked[]) => string): Turns<string> {
  const context = yield* readContext(/^candidates\/[A-Z]+\//);
  const source = sourceIn(context);
  if (!source) return NOT_UNDERSTOOD;
  const candidates = subfolders(context, "candidates").map((id) => ({
    id,
    slips: slipsAt(context, `candidates/${id}`, source),
  }));
  const [best, ...others] = candidates.toSorted((a, b) => a.slips.length - b.slips.length);
  if (!best) return NOT_UNDERSTOOD;
  const why = candidates.map(({ id, slips }) => `${id} ${describeSlips(slips)}.`).join(" ");
  return `<why>${why} ${best.id} is the first with the fewest slips.</why>\n${conclude(best, others)}`;
}

export function select(): Turns<string> {
  return weigh(({ id }) => `<choice>${id}</choice>`);
}

export function triage(): Turns<string> {
  return weigh(({ id, slips }) => `<choice>${id}</choice>\n<refine>${slips.length > 0 ? "yes" : "no"}</refine>`);
}

export function compare(): Turns<string> {
  return weigh(({ id, slips }, [other]) => `<choice>${other?.slips.length === slips.length ? "TIE" : id}</choice>`);
}
