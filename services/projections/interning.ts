const MAX_INTERNED = 4_096;

/** One copy of each value that recurs. A long run repeats a few names and settings in every call's record. */
export type Interned = Map<string, unknown>;

export function intern<Value>(interned: Interned, value: Value): Value {
  const key = JSON.stringify(value);
  if (interned.has(key)) return interned.get(key) as Value;
  if (interned.size < MAX_INTERNED) interned.set(key, value);
  return value;
}
