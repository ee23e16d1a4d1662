/** Past this many different texts the cache starts again, so that names with ids in them cannot fill the memory. */
const MOST_ENTRIES = 20_000;

/** For work on names, keys and routes, which repeat in every request. */
export function memoized<T>(compute: (text: string) => T): (text: string) => T {
  const cache = new Map<string, T>();
  return (text) => {
    const known = cache.get(text);
    if (known !== undefined || cache.has(text)) return known as T;
    if (cache.size >= MOST_ENTRIES) cache.clear();
    const value = compute(text);
    cache.set(text, value);
    return value;
  };
}
