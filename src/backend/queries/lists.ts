/** Keeping replies small, whatever the size of the file. */
import { type Capped, type Rows, type Window } from '../../protocol/replies';

/** More rows than the tallest screen shows, with those fetched ahead. */
const MAX_WINDOW = 400;

export function rowsIn<Item, Row>(items: readonly Item[], window: Window, rowOf: (item: Item) => Row): Rows<Row> {
  const count = Math.min(window.count, MAX_WINDOW);
  // A list that has just shrunk is still scrolled past its end.
  const from = window.from < items.length ? window.from : Math.max(0, items.length - count);
  return { total: items.length, from, rows: items.slice(from, from + count).map(rowOf) };
}

export const capped = <Item, Shown>(
  items: readonly Item[],
  limit: number,
  show: (item: Item) => Shown,
): Capped<Shown> => ({
  total: items.length,
  items: items.slice(0, limit).map(show),
});
