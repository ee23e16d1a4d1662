/** Small helpers for lists and maps. */

/** Unlike `push(...items)`, it takes any number. */
export function pushAll<T>(list: T[], items: readonly T[]): T[] {
  for (const item of items) list.push(item);
  return list;
}

export function groupInto<T, K>(items: readonly T[], keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) addTo(groups, keyOf(item), item);
  return groups;
}

export function addTo<T, K>(groups: Map<K, T[]>, key: K, item: T): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** The value for a key, made on first use. */
export function cached<K, V>(
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: (key: K) => V,
): V {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make(key)));
  return value;
}

/** Lists are written with `condition && item`. */
export type Maybe<T> = T | null | undefined | false;

export const present = <T>(items: readonly Maybe<T>[]): T[] => items.filter((item): item is T => Boolean(item));

/** The first of the items with each key. */
export function distinctBy<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)));
}

/** Whether more than half pass. */
export const isMost = <T>(items: readonly T[], test: (item: T) => boolean): boolean =>
  items.reduce((count, item) => count + Number(test(item)), 0) * 2 > items.length;
