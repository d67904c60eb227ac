/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) entryOf(groups, keyOf(item), (): T[] => []).push(item);
  return groups;
}

/** A map's value for a key, made if there is none. */
export function entryOf<K, V>(map: Map<K, V>, key: K, make: (key: K) => V): V {
  let value = map.get(key);
  if (value === undefined) {
    value = make(key);
    map.set(key, value);
  }
  return value;
}

/** An item without a count adds nothing. */
export function sumBy<T>(items: readonly T[], countOf: (item: T) => number | undefined): number {
  return items.reduce((total, item) => total + (countOf(item) ?? 0), 0);
}
