import { z } from "zod";
import { parseOrRefuse } from "../base/parsing/fields.ts";
import { textOfFile } from "../base/parsing/text-file.ts";
import { refusal, unknown } from "../base/refusal.ts";
import { parseJson } from "./json-file.ts";
import { MAX_SPLIT_BYTES } from "./limits.ts";
import type { TaskSource } from "./task-source.ts";

const idsError = { error: 'must be a list of task ids, such as ["tax/a"]' };
const Ids = z.array(z.string(idsError).normalize(), idsError);
const SplitFile = z.object(
  { benchmark: z.string({ error: "must be text" }).trim().nullish(), train: Ids, test: Ids },
  { error: 'must be a JSON object with the lists "train" and "test"' },
);

/** The two halves, checked against the tasks that there are. */
export async function readSplitFile(file: string, source: TaskSource) {
  const sourceName = source.name;
  const ids = (await source.list()).map(({ id }) => id);
  const json = parseJson(file, textOfFile(file, MAX_SPLIT_BYTES));
  const { benchmark, ...halves } = parseOrRefuse(SplitFile, json, ([key]) => (key ? `${file}: ${String(key)}` : file));
  if (benchmark && benchmark.localeCompare(sourceName, "en", { sensitivity: "accent" }) !== 0) {
    throw refusal(
      file,
      `splits "${benchmark}" but these tasks are "${sourceName}"; use a split that was made for them`,
    );
  }
  const published = new Map(ids.map((id) => [source.publishedId?.(id), id]));
  const idsOf = (names: string[]) => names.map((name) => published.get(name) ?? name);
  const [train, test] = [idsOf(halves.train), idsOf(halves.test)];
  const known = new Set(ids);
  const seen = new Set<string>();
  for (const id of [...train, ...test]) {
    if (!known.has(id)) throw refusal(file, unknown("task", id, ids));
    if (seen.has(id)) throw refusal(file, `lists "${id}" twice; keep it once, in train or in test`);
    seen.add(id);
  }
  return { train, test, all: [...seen] };
}
