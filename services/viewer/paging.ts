export interface Page<Item> {
  items: Item[];
  /** From 1. */
  page: number;
  size: number;
  total: number;
}

/** A page past the end is the last one, since the slider can make a list shorter. */
export function placeOf(total: number, wanted: number, size: number) {
  const page = Math.min(wanted, Math.max(Math.ceil(total / size), 1));
  return { page, size, total, start: (page - 1) * size, end: Math.min(page * size, total) };
}

export function pageOf<Item>(items: Item[], wanted: number, size: number): Page<Item> {
  const { start, end, ...place } = placeOf(items.length, wanted, size);
  return { ...place, items: items.slice(start, end) };
}
