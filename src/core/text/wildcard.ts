import { memoized } from './memoized';
import { isSameValue } from './stand-in';

/** Matches the whole of a text, with `*` standing for any part of it. */
export const wildcard = memoized(
  (pattern) => new RegExp(`^${pattern.replace(/[\\^$.+?()[\]{}|]/g, '\\$&').replace(/\*+/g, '.*')}$`),
);

export const matchesValue = (pattern: string, value: string): boolean =>
  wildcard(pattern).test(value) || isSameValue(pattern, value);

/** A setting that names no route holds for all. `{id}` stands for any id, folded yet or not. */
export const matchesRoute = (pattern: string | undefined, route: string | null | undefined): boolean =>
  pattern === undefined ||
  wildcard(pattern.replaceAll('{id}', '*')).test(route ?? '') ||
  isSameValue(pattern, route ?? '');
