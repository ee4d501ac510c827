export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Groups and their members keep the order of `items`. Node 20 has no `Map.groupBy`. */
export function grouped<Item, Label extends string>(items: Item[], labelOf: (item: Item) => Label): [Label, Item[]][] {
  const groups = new Map<Label, Item[]>();
  for (const item of items) {
    const members = groups.get(labelOf(item)) ?? [];
    members.push(item);
    groups.set(labelOf(item), members);
  }
  return [...groups];
}
