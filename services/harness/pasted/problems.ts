import type { Files } from "../../base/blobs/folder.ts";
import { oneLine, someOf } from "../../base/wording.ts";
import { firstTaskNote } from "../layouts/lasting.ts";
import { briefly } from "../problems.ts";
import { changedFiles, savedText, textsOf } from "../texts.ts";
import { type TaskText, takenFromTasks } from "./search.ts";

/** One or two may be chance, or an example. */
const MIN_PASTED_VALUES = 3;
const MAX_VALUES_NAMED = 10;
const MAX_VALUE_CHARS = 30;
const MAX_SHOWN_CHARS = 120;

/** The first few of some values, for a message. */
export function listed(values: string[]): string {
  const quoted = values.map((value) => `“${oneLine(value, MAX_VALUE_CHARS)}”`);
  return someOf(quoted, MAX_VALUES_NAMED);
}

/** Why an edit holds for its tasks alone. */
export async function pastedProblems(start: Files, edit: Files, tasks: AsyncIterable<TaskText>[]): Promise<string[]> {
  const taken = await takenFromTasks(start, edit, tasks);
  const values = taken.filter(({ kind }) => kind === "value");
  const areSeveral = new Set(values.map(({ text }) => text)).size >= MIN_PASTED_VALUES;
  const changed = textsOf(changedFiles(start, edit));
  return [...changed].flatMap(([path, text]) => {
    const own = areSeveral ? values.filter((value) => value.path === path).map((value) => value.text) : [];
    const quotations = taken.filter((each) => each.path === path && each.kind === "quotation");
    const note = firstTaskNote(text, savedText(start.get(path)));
    const shown = (words: string) => `“${oneLine(words, MAX_SHOWN_CHARS)}”`;
    return [
      ...(own.length > 0
        ? [`holds values of a task's inputs or outputs; say how to find them, without ${listed(own)}`]
        : []),
      ...quotations.map(({ text }) => `quotes a task's inputs or outputs, from ${shown(text)}; give the rule instead`),
      ...(note ? [`has text for one task only, from ${shown(note)}; remove it, or make it hold for every task`] : []),
    ].map((problem) => `${briefly(path)}: ${problem}`);
  });
}
