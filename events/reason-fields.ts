// Every method gives its reasons in fields of these names. That lets one function word any event, and one upcast it.

import type { Reason, Say } from "./reason.ts";
import { because } from "./reasons.ts";

const SINGLE = ["reason", "why", "error", "cause"];
const SEVERAL = ["reasons", "errors", "stale"];

type Fields = Record<string, unknown>;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Replaces each field that holds reasons, also in the items of a list, by the fields that `replace` gives for it. */
function withReasons<From>(fields: object, replace: (name: string, reasons: From | From[] | null) => Fields): Fields {
  const changed: Fields = { ...fields };
  for (const [name, value] of Object.entries(fields)) {
    if (SINGLE.includes(name) || SEVERAL.includes(name)) Object.assign(changed, replace(name, value));
    else if (Array.isArray(value))
      changed[name] = value.map((item) => (isFields(item) ? withReasons(item, replace) : item));
  }
  return changed;
}

function each<From, To>(value: From | From[] | null, change: (one: From) => To): To | To[] | null {
  if (value === null) return null;
  return Array.isArray(value) ? value.map(change) : change(value);
}

/** Sentences in the place of reasons, which move beside them: `why` to `whyCode`, and `errors` to `errorCodes`. */
export function worded(event: object, say: Say): Fields {
  return withReasons<Reason>(event, (name, reasons) => ({
    [name]: each(reasons, say),
    [SINGLE.includes(name) ? `${name}Code` : `${name.replace(/s$/, "")}Codes`]: reasons,
  }));
}

/** An event of format 1, with its sentences as reasons. */
export function recorded(event: object): Fields {
  return withReasons<string>(event, (name, texts) => ({
    [name]: each(texts, (text) => because("recorded", { text })),
  }));
}
