// The kinds of value in the settings. Each takes text, as flags and YAML give it, or the typed value.
// A message repeats only a mistyped word, never another value, which could be a key pasted in the wrong place.
import { z } from "zod";
import { refusal, unknown } from "../refusal.ts";

export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

function numeric(error: string, fits: (value: number) => boolean) {
  return z
    .union([z.number(), z.string().trim().regex(DECIMAL, { error }).transform(Number)], { error })
    .refine((value) => Number.isFinite(value) && fits(value), { error });
}

export function wholeNumber(min: number, max: number) {
  const fits = (value: number) => Number.isInteger(value) && value >= min && value <= max;
  return numeric(`must be a whole number from ${min} to ${max}`, fits);
}

export function decimal(min: number, max: number) {
  return numeric(`must be a number from ${min} to ${max}`, (value) => value >= min && value <= max);
}

export function seconds(min: number, max: number) {
  return numeric(`must be a number of seconds from ${min} to ${max}`, (value) => value >= min && value <= max);
}

export const seed = numeric("must be a whole number, such as 42", Number.isSafeInteger);
export const fraction = numeric("must be a number between 0 and 1, such as 0.5", (value) => value > 0 && value < 1);
export const confidenceLevel = numeric(
  "must be a number from 0.5 to 0.999; write 90% as 0.9 and 95% as 0.95",
  (value) => value >= 0.5 && value <= 0.999,
);
export const sequence = numeric(
  "must be an event's seq, a whole number",
  (value) => Number.isSafeInteger(value) && value >= 0,
);
export const dollarAmount = numeric("must be a number of dollars, 0 or more, such as 2.50", (value) => value >= 0);
export const weight = numeric("must be a number, 0 or more, such as 1.5", (value) => value >= 0);
export const text = z.string({ error: "must be text" }).trim().min(1, { error: "must not be empty" });
export const toggle = z.union(
  [
    z.boolean(),
    z
      .string()
      .trim()
      .pipe(z.stringbool({ truthy: ["true", "yes", "on"], falsy: ["false", "no", "off"] })),
  ],
  {
    error: "must be true or false",
  },
);

/** One of a few words, in any letter case. */
export function word<const Word extends string>(words: readonly Word[], aliases: Record<string, Word> = {}) {
  const choices = `use ${new Intl.ListFormat("en", { type: "disjunction" }).format(words)}`;
  return z
    .string({ error: choices })
    .trim()
    .toLowerCase()
    .transform((value) => (Object.hasOwn(aliases, value) ? aliases[value] : value))
    .pipe(z.enum(words, { error: ({ input }) => `${isWord(input) ? `"${input}" is unknown; ` : ""}${choices}` }));
}

function isWord(value: unknown): boolean {
  return typeof value === "string" && /^[a-z -]{1,20}$/.test(value);
}

/** A list, or its items with commas between them. */
export function list<Item>(item: z.ZodType<Item, string>) {
  const split = (value: string) => value.split(",").filter((part) => part.trim() !== "");
  return z
    .union([z.array(z.string()), z.string().transform(split)], { error: "must be a list, such as [a, b]" })
    .pipe(z.array(item));
}

/** A YAML mapping whose keys are all optional. A key with no value is unset; an unknown one is an error. */
export function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = Object.keys(shape);
  const withoutBlanks = (value: unknown) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).filter(([key, item]) => item !== null || !keys.includes(key)))
      : value;
  const error: z.core.$ZodErrorMap = (issue) =>
    issue.code === "unrecognized_keys"
      ? unknownKey(issue.keys[0] ?? "", keys)
      : `must be "key: value" pairs, such as "${keys[0]}: ..."`;
  return z.preprocess(withoutBlanks, z.strictObject(shape, { error }).partial());
}

function unknownKey(key: string, keys: string[]): string {
  if (/^\d+$/.test(key)) return `",${key}" reads as a key of its own; write numbers with a point and no comma`;
  if (key.includes(":")) return 'a key needs a space after its colon, as in "key: value"';
  return /^[\p{L} _-]{1,30}$/u.test(key) ? unknown("key", key, keys) : `unknown key; use one of ${keys.join(", ")}`;
}

export type KeyPath = readonly PropertyKey[];

/** Parses, or refuses with the first problem. An unknown key comes first, since it often explains the others. */
export function parseOrRefuse<Value>(
  schema: z.ZodType<Value>,
  input: unknown,
  placeOf: (path: KeyPath, unknownKey?: string) => string,
): Value {
  const { data, error } = schema.safeParse(input);
  if (!error) return data;
  const stray = error.issues.find((issue) => issue.code === "unrecognized_keys");
  const issue = stray ?? error.issues[0];
  throw refusal(placeOf(issue?.path ?? [], stray?.keys[0]), issue?.message ?? error.message);
}
