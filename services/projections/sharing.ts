const MAX_SHARED = 4_096;

/** One copy of each value that recurs. A long run repeats a few names and settings in every call's record. */
export type Shared = Map<string, unknown>;

export function share<Value>(shared: Shared, value: Value): Value {
  const key = JSON.stringify(value);
  if (shared.has(key)) return shared.get(key) as Value;
  if (shared.size < MAX_SHARED) shared.set(key, value);
  return value;
}
