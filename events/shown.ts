// An event as it is shown has a sentence for each reason, and the reason's code beside it. That is also how it is
// stored, for programs that read the log themselves. harness2 reads back only the codes, and words them anew.

import type { LaunchPins } from "./launch.ts";
import type { Reason, Say } from "./reason.ts";
import { because } from "./reasons.ts";

/** Every method gives its reasons in fields of these names. Each leads to the field for its codes. */
export const CODES_OF = new Map(
  Object.entries({
    reason: "reasonCode",
    why: "whyCode",
    error: "errorCode",
    cause: "causeCode",
    reasons: "reasonCodes",
    errors: "errorCodes",
    stale: "staleCodes",
  }),
);
/** A list whose items have such fields too. */
const NESTED = "dropped";

type Fields = Record<string, unknown>;

function each<From, To>(value: From | From[] | null, change: (one: From) => To): To | To[] | null {
  if (value === null) return null;
  return Array.isArray(value) ? value.map(change) : change(value);
}

export function shown(event: object, say: Say): Fields {
  const fields: Fields = { ...event };
  for (const [name, codes] of CODES_OF) {
    if (name in fields) [fields[name], fields[codes]] = [each(fields[name] as Reason, say), fields[name]];
  }
  if (Array.isArray(fields[NESTED])) fields[NESTED] = fields[NESTED].map((item) => shown(item, say));
  if (fields.type !== "launch.started") return fields;
  // Format 1 had these two in place of `pins.method`, and programs may read them.
  const pins = fields.pins as LaunchPins;
  return { ...fields, machineVersion: 1, pins: { ...pins, methodVersion: pins.method.version } };
}

const recorded = (text: string) => because("recorded", { text });

/** Puts each reason back in the place of its sentence. Format 1 has no codes, so there the sentence becomes one. */
export function restoreReasons(stored: Fields): void {
  for (const name in stored) {
    const codes = CODES_OF.get(name);
    if (codes) stored[name] = stored[codes] ?? each(stored[name] as string, recorded);
    else if (name === NESTED) (stored[name] as Fields[]).forEach(restoreReasons);
  }
}
