import { expect, it } from 'vitest';
import { seededRandom } from '../../../src/core/stats/random';
import { SignatureTable } from '../../../src/core/store/signature-table';

function lookUp(table, list) {
  table.begin();
  for (const integer of list) table.add(integer);
  return table.find();
}

it('tells lists apart by order and length, and forgets one that was not kept', () => {
  const table = new SignatureTable();
  const lists = [[], [0], [0, 0], [-1], [-1, -1], [1, 2], [2, 1], [1, 2, 3]];
  for (const list of lists) {
    expect(lookUp(table, [9, 9])).toBeUndefined();
    expect(lookUp(table, list)).toBeUndefined();
    table.keep(list);
  }
  expect(lists.map((list) => lookUp(table, list))).toEqual(lists);
});

it('finds each of so many lists that some must share a hash', () => {
  // With 32 bits, two or three pairs are expected to.
  const random = seededRandom(1);
  const lists = Array.from({ length: 150_000 }, (_, at) => [at, Math.floor(random() * 2 ** 31)]);
  const table = new SignatureTable();
  lists.forEach((list, at) => lookUp(table, list) ?? table.keep(at));
  expect(lists.filter((list, at) => lookUp(table, list) !== at)).toEqual([]);
});
