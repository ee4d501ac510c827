import { grouped } from "../base/lists.ts";
import { refusal } from "../base/refusal.ts";
import { shuffled } from "./shuffle.ts";
import { byCodePoint } from "./stream.ts";
import type { TaskSource } from "./task-source.ts";

/** A split file, with the keys that the method's original code writes. */
export interface Split {
  benchmark: string;
  seed: number;
  train_fraction: number;
  train: string[];
  test: string[];
}

/** Each domain is split by itself, and its share for training is rounded down. */
export async function makeSplit(source: TaskSource, seed: number, fraction: number): Promise<Split> {
  const tasks = (await source.list()).toSorted((a, b) => byCodePoint(a.id, b.id));
  const training = new Set(
    grouped(tasks, ({ domain }) => domain).flatMap(([domain, own]) =>
      shuffled(own, `${seed}:${domain}`).slice(0, Math.floor(own.length * fraction)),
    ),
  );
  if (training.size === 0) {
    throw refusal("--train-fraction", `${fraction} of each domain is less than one task; raise it, or add tasks`);
  }
  const half = (isTraining: boolean) =>
    tasks
      .filter((task) => training.has(task) === isTraining)
      .map(({ id }) => source.publishedId?.(id) ?? id)
      .sort(byCodePoint);
  return { benchmark: source.name, seed, train_fraction: fraction, train: half(true), test: half(false) };
}
