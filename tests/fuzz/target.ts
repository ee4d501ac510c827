import { createHash } from "node:crypto";
import fc from "fast-check";

export const TARGETS = ["office", "front-matter", "replies", "task-lists", "archives", "patches"];

export interface Dice {
  /** From 0. */
  below(count: number): number;
  pick<Item>(items: readonly Item[]): Item;
}

export interface Input {
  /** As a file of it would be named. */
  name: string;
  bytes: Buffer;
}

/** What each module of `targets/` exports as `target`. */
export interface Target {
  make(dice: Dice): Input;
  /** Throws at a fault. Otherwise says what became of the input, so that a run shows how far its inputs came. */
  check(input: Input): string | Promise<string>;
  close?(): Promise<void>;
}

/** The seed is hashed, since neighbouring seeds would begin with much the same throws. */
export function diceOf(seed: number): Dice {
  const hashed = createHash("sha256").update(String(seed)).digest().readInt32BE();
  const [draw] = fc.sample(fc.gen(), { seed: hashed, numRuns: 1, unbiased: true });
  const below = (count: number) => draw(fc.nat) % Math.max(count, 1);
  return { below, pick: (items) => items[below(items.length)] };
}
