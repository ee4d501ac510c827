// Small changes to a valid sample: to its bytes, to the pieces of its text, or to a value that it holds.
import type { Dice } from "./target.ts";

const MAX_CHANGES = 4;
/** The most that an edit may write to one file, and well within a reply. Work that grows with its square shows here. */
const MAX_SWOLLEN_CHARS = 256 * 1024;
/** One repetition in this many fills that room. */
const SWELLS_ONE_IN = 12;
const PIECES = /<[^<>\n]{1,300}>|\w+|[\s\S]/gu;

export const ODD_NUMBERS = ["0", "-1", "1", "2", "1.5", "99", "65536", "2000000000", "99999999999999999999", "1e999"];
export const ODD_WORDS = [
  ...ODD_NUMBERS,
  ..." \t\n\r\0\\\"'`*_-#:,./<>[]{}()&$|!?%\u00a0\u2028\ufeffİß😀",
  ...["", "\r\n", "..", "$&", "null", "true", "__proto__", "constructor", "toString", "e\u0301"],
];

export function severalTimes<Value>(dice: Dice, start: Value, change: (value: Value) => Value): Value {
  let value = change(start);
  for (let left = dice.below(MAX_CHANGES); left > 0; left--) value = change(value);
  return value;
}

export function repeated(dice: Dice, text: string): string {
  const most = Math.floor(MAX_SWOLLEN_CHARS / Math.max(text.length, 1));
  return text.repeat(dice.below(SWELLS_ONE_IN) === 0 ? most : Math.min(most, dice.pick([2, 2, 3, 40])));
}

/** `words` are those that mean something to the parser. */
export function mutateText(dice: Dice, sample: string, words: string[]): string {
  return severalTimes(dice, sample, (text) => {
    const pieces = text.match(PIECES) ?? [];
    const word = () => dice.pick(dice.pick([words, ODD_WORDS]));
    const someAt = (at: number) => pieces.slice(at, at + dice.pick([1, 1, 2, 3, 12])).join("");
    const at = dice.below(pieces.length + 1);
    const [before, some] = [pieces.slice(0, at).join(""), someAt(at)];
    const after = text.slice(before.length + some.length);
    return dice.pick([
      () => before + after,
      () => before + word() + after,
      () => before + word() + some + after,
      () => before + word() + some + after,
      () => before + repeated(dice, some) + after,
      () => before + repeated(dice, word()) + some + after,
      () => before + someAt(dice.below(pieces.length)) + some + after,
      () => before + (dice.below(3) === 0 ? "" : some + word() + after),
    ])();
  });
}

export function mutateBytes(dice: Dice, sample: Uint8Array): Buffer {
  return severalTimes(dice, Buffer.from(sample), (bytes) => {
    const at = dice.below(bytes.length);
    const around = (middle: number[], skipped: number) =>
      Buffer.concat([bytes.subarray(0, at), Buffer.from(middle), bytes.subarray(at + skipped)]);
    return dice.pick([
      () => around([bytes[at] ^ (1 << dice.below(8))], 1),
      () => around(Array(4).fill(dice.pick([0, 0x7f, 0xff])), 4),
      () => around([dice.below(256)], 0),
      () => around([], dice.pick([1, 512, bytes.length])),
    ])();
  });
}

type Place = [holder: object, key: string];

function placesIn(value: unknown): Place[] {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return [];
  return Object.entries(value).flatMap(([key, inner]): Place[] => [[value, key], ...placesIn(inner)]);
}

/** Changes one field or item, at any depth. Most changes keep its type, so that they get past a schema. */
export function mutateValue<Value>(dice: Dice, sample: Value, others: unknown = sample): Value {
  const root = { value: structuredClone(sample) };
  const [holder, key] = dice.pick(placesIn(root));
  const old = holder[key];
  const namesakes = placesIn(others).filter(([, name]) => name === key);
  const odd = () => dice.pick([null, true, 0, "", [], {}, [[]], [null], { toString: 1 }]);
  holder[key] = dice.pick([
    odd,
    () => (namesakes.length > 0 ? structuredClone(dice.pick(namesakes)[0][key]) : undefined),
    () => {
      if (typeof old === "number") return dice.pick([old + 1, old - 1, Number(dice.pick(ODD_NUMBERS))]);
      if (typeof old === "string") return dice.pick([dice.pick(ODD_WORDS), old + dice.pick(ODD_WORDS), `../${old}`]);
      return Array.isArray(old) ? dice.pick([old.slice(1), [...old, ...old], old.toReversed()]) : undefined;
    },
  ])();
  return root.value ?? sample;
}
