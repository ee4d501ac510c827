// Harbor reads task.toml with Pydantic, which takes a number written as text, a whole float as an integer, and so on.
import { z } from "zod";

const DIGITS = String.raw`\d+(?:_\d+)*`;
const FLOAT = new RegExp(String.raw`^[+-]?(?:${DIGITS}(?:\.(?:${DIGITS})?)?|\.${DIGITS})(?:e[+-]?${DIGITS})?$`, "i");
const INTEGER = new RegExp(String.raw`^[+-]?${DIGITS}(?:\.0+)?$`);

/** As Python's `float` reads it. */
export function floatOf(written: string): number | undefined {
  const text = written.trim();
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return FLOAT.test(text) ? Number(text.replaceAll("_", "")) : undefined;
}

function numberOf(value: unknown): number | undefined {
  if (typeof value === "string") return floatOf(value);
  return ["number", "bigint", "boolean"].includes(typeof value) ? Number(value) : undefined;
}

/** `read` gives undefined for what it does not take. */
function lax<Value>(error: string, read: (value: unknown) => Value | undefined) {
  return z.preprocess(
    read,
    z.custom<Value>((value) => value !== undefined && !Number.isNaN(value), { error }),
  );
}

function integerOf(value: unknown): number | undefined {
  const number = typeof value === "string" && !INTEGER.test(value.trim()) ? undefined : numberOf(value);
  return Number.isInteger(number) ? number : undefined;
}

export const float = lax("must be a number", numberOf);
export const integer = lax("must be a whole number", integerOf);
export const string = z.string({ error: "must be text, in quotes" });
export const account = lax("must be a user's name or number", (value) =>
  typeof value === "string" ? value : integerOf(value)?.toString(),
);
export const boolean = lax("must be true or false", (value) => {
  const word = typeof value === "object" ? "" : String(value);
  if (/^(1|on|t|true|y|yes)$/i.test(word)) return true;
  return /^(0|off|f|false|n|no)$/i.test(word) ? false : undefined;
});

export function listOf<Item extends z.ZodType>(item: Item) {
  return z.array(item, { error: "must be a list, in square brackets" });
}

export function oneOf<const Word extends string>(...words: Word[]) {
  return z.enum(words, { error: `must be one of ${words.map((word) => `"${word}"`).join(", ")}` });
}

const tableError = { error: "must be a table" };

export function tableOf<Value extends z.ZodType>(value: Value) {
  return z.record(z.string(), value, tableError);
}

/** Keys that it does not know are dropped. A date is an object too, and is no table. */
export function table<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => (value instanceof Date ? null : value), z.object(shape, tableError));
}
