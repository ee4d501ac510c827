import { deepEqual, equal, ok } from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "yaml";
import { readList } from "../../../services/tasks/list/read-list.ts";
import { scratch } from "../../support/scratch.ts";
import { mutateBytes, mutateText, mutateValue, severalTimes } from "../mutate.ts";
import { unlessRefused } from "../refusals.ts";
import type { Target } from "../target.ts";

const ROWS = [
  { id: "007", domain: "tax", request: 'Add "these",\nthen round.', files: ["data/a.csv", "b"], expected: 1.5 },
  { prompt: "Write a memo.", rubric: ["It is short.", { text: "It has a date.", weight: 2 }], notes: { a: [1] } },
  { task_id: 3, question: "Mend it.", check: "make test", base_commit: "main", testsFrom: "fix" },
];
const WORDS = [
  "request",
  "rubric",
  "files",
  "sep=;\n",
  '""',
  '["a"]',
  "[{",
  "&a ",
  "*a",
  "<<: ",
  "- ",
  "---\n",
  "\\ud800",
];

function table(rows: object[], delimiter: string): string {
  const names = [...new Set(rows.flatMap((row) => Object.keys(row ?? {})))];
  const cell = (value) =>
    `"${(typeof value === "string" ? value : (JSON.stringify(value) ?? "")).replaceAll('"', '""')}"`;
  const lines = rows.map((row) => names.map((name) => cell(row?.[name])));
  return [names, ...lines].map((cells) => cells.join(delimiter)).join("\r\n");
}

const WRITERS: Record<string, (rows: object[]) => string> = {
  "tasks.jsonl": (rows) => rows.map((row) => JSON.stringify(row)).join("\n"),
  "tasks.json": (rows) => JSON.stringify({ tasks: rows }, null, 1),
  "tasks.yaml": (rows) => stringify(rows),
  "tasks.csv": (rows) => table(rows, ","),
  "tasks.tsv": (rows) => `My tasks\n${table(rows, "\t")}`,
};
const folder = scratch("lists");

function listIn(name: string, content: Buffer | string) {
  // Some file systems wait for the disk when a file is overwritten.
  rmSync(join(folder, name), { force: true });
  writeFileSync(join(folder, name), content);
  return readList(join(folder, name), {}).tasks;
}

export const target: Target = {
  make(dice) {
    const [name, write] = dice.pick(Object.entries(WRITERS));
    const withOtherValues = () => write(severalTimes(dice, ROWS, (rows) => [mutateValue(dice, rows)].flat()));
    const withOtherText = () => mutateText(dice, write(ROWS), WORDS);
    const withOtherBytes = () => mutateBytes(dice, Buffer.from(write(ROWS)));
    const content = dice.pick([withOtherValues, withOtherValues, withOtherText, withOtherText, withOtherBytes])();
    return { name, bytes: Buffer.from(content) };
  },
  async check({ name, bytes }) {
    const tasks = await unlessRefused(name, () => listIn(name, bytes));
    if (!tasks) return "refused";
    equal(new Set(tasks.map(({ id }) => id)).size, tasks.length);
    for (const { id, request, files } of tasks) {
      ok(request.trim());
      for (const path of [id, ...files]) ok(resolve(folder, path).startsWith(`${folder}/`), `${path} leads outside`);
    }
    const rowsOf = (read) => read.map(({ name, domain, request, files }) => ({ id: name, domain, request, files }));
    deepEqual(rowsOf(listIn("again.json", JSON.stringify(rowsOf(tasks)))), rowsOf(tasks), "written and read");
    return "read";
  },
};
