import pLimit from "p-limit";

/** Maps with at most `limit` under way. Most lists are shorter than that, and a limiter costs more than their work. */
export function mapAtMost<Item, Result>(
  limit: number,
  items: readonly Item[],
  map: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return items.length <= limit
    ? Promise.all(items.map((item) => map(item)))
    : pLimit(limit).map(items, (item) => map(item));
}
