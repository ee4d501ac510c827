import type { Row } from "./rows.ts";

/** A way of handling rows. The solver follows it only when its harness says so. */
export interface Practice {
  name: string;
  /** Completes "Use when ...". */
  occasion: string;
  /** The sentence that a harness must hold. */
  instruction: string;
  /** The rows as they should be read. A row that needs no care is returned as the same object. */
  apply(rows: Row[]): Row[];
}

const NOT_REAL = ["void", "cancelled", "healthcheck"];

/** What a practitioner knows, in the order in which the stand-in looks for it. */
export const PRACTICES: Practice[] = [
  {
    name: "repeated-rows",
    occasion: "an export or a log may hold the same record twice",
    instruction: "Count identical rows once.",
    apply: (rows) => rows.filter((row) => rows.find(({ text }) => text === row.text) === row),
  },
  {
    name: "bracketed-amounts",
    occasion: "amounts may include refunds or credit notes",
    instruction: "Read an amount in brackets as negative.",
    apply: (rows) => rewritten(rows, (value) => value.replace(/^\(([\d,.]+)\)$/, "-$1")),
  },
  {
    name: "rows-that-do-not-count",
    occasion: "some rows may record something that never happened, or that no customer did",
    instruction: "Leave out rows marked void, cancelled or healthcheck.",
    apply: (rows) => rows.filter(({ fields }) => !Object.values(fields).some((value) => NOT_REAL.includes(value))),
  },
  {
    name: "letter-case",
    occasion: "several systems write the same label in their own way",
    instruction: "Treat labels that differ only in letter case as one.",
    apply(rows) {
      const values = rows.flatMap(({ fields }) => Object.values(fields));
      return rewritten(rows, (value) => values.find((first) => first.toLowerCase() === value.toLowerCase()) ?? value);
    },
  },
  {
    name: "mixed-units",
    // The colon is deliberate: unquoted in front matter it is not YAML, so admission has something real to reject.
    occasion: "durations come in two units: seconds and milliseconds",
    instruction: "Convert seconds to milliseconds before any arithmetic.",
    apply: (rows) => rewritten(rows, (value) => value.replace(/^([\d.]+)s$/, (_, seconds) => `${seconds * 1000}ms`)),
  },
];

function rewritten(rows: Row[], rewrite: (value: string) => string): Row[] {
  return rows.map((row) => {
    const fields = Object.entries(row.fields).map(([column, value]) => [column, rewrite(value)] as const);
    const same = fields.every(([column, value]) => row.fields[column] === value);
    return same ? row : { ...row, fields: Object.fromEntries(fields) };
  });
}
