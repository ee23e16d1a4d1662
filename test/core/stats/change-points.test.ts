import { expect, it } from 'vitest';
import { changePoints } from '../../../src/core/stats/change-points';
import { seededRandom } from '../../../src/core/stats/random';

/** About 100 ms, times `levelAt`. One value in 20 is far out. `carry` makes slow and quick spells. */
function series(seed, count, levelAt = (_at) => 1, carry = 0) {
  const random = seededRandom(seed);
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  let spell = normal();
  return Array.from({ length: count }, (_, at) => {
    spell = carry * spell + Math.sqrt(1 - carry ** 2) * normal();
    return 100 * levelAt(at) * Math.exp(0.2 * spell + 0.2 * normal()) * (random() < 0.05 ? 1 / random() : 1);
  });
}

const timesOf = (runs, holds) => Array.from({ length: runs }, (_, seed) => holds(seed)).filter(Boolean).length;
const isNear = (found, truth) => found.length === truth.length && found.every((at, i) => Math.abs(at - truth[i]) <= 5);

it.each([
  ['a lasting change', 150, (at) => (at >= 60 ? 3 : 1), [60]],
  ['a lasting change in a short series', 50, (at) => (at >= 25 ? 4 : 1), [25]],
  ['an episode that ends', 400, (at) => (at >= 200 && at < 225 ? 4 : 1), [200, 225]],
  ['an episode that fills most of the series', 300, (at) => (at >= 30 && at < 270 ? 3 : 1), [30, 270]],
  ['two episodes', 600, (at) => (at % 300 >= 100 && at % 300 < 160 ? 4 : 1), [100, 160, 400, 460]],
])('finds %s', (_name, count, levelAt, truth) => {
  expect(timesOf(40, (seed) => isNear(changePoints(series(seed, count, levelAt)), truth))).toBeGreaterThanOrEqual(35);
});

it.each([0, 0.9])('seldom finds one in a steady series whose spells carry over by %d', (carry) => {
  expect(timesOf(300, (seed) => changePoints(series(seed, 300, undefined, carry)).length > 0)).toBeLessThanOrEqual(6);
});

it('finds none in a constant, short or empty series, and the exact place where there is no noise', () => {
  expect([new Array(50).fill(3), [1, 2, 900], []].map((values) => changePoints(values))).toEqual([[], [], []]);
  expect(changePoints(Array.from({ length: 60 }, (_, at) => (at < 21 ? 0 : 5)))).toEqual([21]);
});
