import initSqlJs, { type Database, type SqlValue } from "sql.js";
import { messageOf } from "../../base/user-error.ts";
import { MAX_TABLE_ROWS } from "../limits.ts";
import { unshown } from "../plain-text.ts";
import { paragraphs, table } from "./markdown.ts";

/** Views are shown and never run, since one can compute for ever. */
export async function databaseText(bytes: Buffer): Promise<string> {
  const database = new (await initSqlJs()).Database(bytes);
  const [schema] = database.exec("SELECT type, name, sql FROM sqlite_master WHERE substr(name, 1, 7) != 'sqlite_'");
  const entries = schema?.values ?? [];
  if (entries.length === 0) return "";
  return paragraphs([
    "## Schema",
    entries.map(([, , sql]) => `${sql};`).join("\n"),
    ...entries.filter(([type]) => type === "table").map(([, name]) => tableText(database, String(name))),
  ]);
}

function tableText(database: Database, name: string): string {
  const quoted = `"${name.replaceAll('"', '""')}"`;
  try {
    const count = Number(database.exec(`SELECT count(*) FROM ${quoted}`)[0]?.values[0]?.[0]);
    const statement = database.prepare(`SELECT * FROM ${quoted} LIMIT ${MAX_TABLE_ROWS}`);
    // The types leave out the option that keeps integers past 2^53 exact.
    const nextRow = statement.get.bind(statement) as (values: null, options: { useBigInt: true }) => SqlValue[];
    const rows = [statement.getColumnNames()];
    while (statement.step()) rows.push(nextRow(null, { useBigInt: true }).map(shown));
    const extent = `${count} ${count === 1 ? "row" : "rows"}${count > MAX_TABLE_ROWS ? `, the first ${MAX_TABLE_ROWS} shown` : ""}`;
    return `## Table ${name} (${extent})\n\n${table(rows)}`;
  } catch (error) {
    return `## Table ${name}\n\n${unshown(messageOf(error))}`;
  }
}

function shown(value: SqlValue): string {
  return value instanceof Uint8Array ? `[${value.length} bytes]` : String(value ?? "NULL");
}
