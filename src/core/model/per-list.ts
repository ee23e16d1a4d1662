import { cached } from '../lists';

/** For a shorter list, remembering costs more than it saves. */
const MIN_LENGTH = 100;

/**
 * Remembers a result for as long as its list lives. A pass over a day's requests takes tens of milliseconds, and the
 * headline, the figures and the diagnosis all ask the same of the same list, which none of them changes.
 */
export function perList<Item, Key, Result>(work: (list: readonly Item[], key: Key) => Result) {
  const results = new WeakMap<readonly Item[], Map<Key, Result>>();
  return (list: readonly Item[], key: Key): Result =>
    list.length < MIN_LENGTH
      ? work(list, key)
      : cached(
          cached(results, list, () => new Map<Key, Result>()),
          key,
          () => work(list, key),
        );
}
