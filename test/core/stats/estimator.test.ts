import { describe, expect, it } from 'vitest';
import { intervalAround } from '../../../src/core/stats/distributions';
import { meanOf, percentileOf } from '../../../src/core/stats/estimator';
import { weightedPercentiles } from '../../../src/core/stats/percentile';
import { seededRandom } from '../../../src/core/stats/random';
import { summarizeMetric } from '../../../src/core/stats/summary';
import { segment, setOf } from '../diagnosis/records';

const requestsOf = (count, more = (_at) => ({})) =>
  Array.from({ length: count }, (_, at) => ({ startEpochMs: 1000 * at, session: null, weight: 1, ...more(at) }));
const timesOf = (runs, holds) =>
  Array.from({ length: runs }, (_, seed) => holds(seededRandom(seed))).filter(Boolean).length;
const covers = ([low, high], truth) => low <= truth && truth <= high;

describe('the error of a mean', () => {
  it("is the textbook's for a few unrelated values", () => {
    // s² = 2.5, so the error is √(2.5 ÷ 5).
    const { ms, standardError, degreesOfFreedom } = meanOf(requestsOf(5), [1, 2, 3, 4, 5]);
    expect([ms, standardError, degreesOfFreedom]).toEqual([3, Math.sqrt(0.5), 4].map((one) => expect.closeTo(one)));
  });

  it('counts the turns of a session as one', () => {
    const requests = requestsOf(15, (at) => ({ session: `s${at % 5}` }));
    const { standardError, degreesOfFreedom } = meanOf(
      requests,
      requests.map((_, at) => 1 + (at % 5)),
    );
    expect([standardError, degreesOfFreedom]).toEqual([Math.sqrt(0.5), 4].map((one) => expect.closeTo(one)));
  });

  it('covers the truth in a series that comes in runs', () => {
    const covered = timesOf(200, (random) => {
      let level = 0;
      const values = Array.from({ length: 900 }, () => (level = 0.9 * level + random() - 0.5));
      return covers(intervalAround(meanOf(requestsOf(900), values), 95), 0);
    });
    expect(covered).toBeGreaterThanOrEqual(184);
  });
});

describe('a percentile', () => {
  const estimate = (count, random) =>
    percentileOf(requestsOf(count), Float64Array.from({ length: count }, random), 95, 95);

  it('has an interval that covers the truth', () => {
    expect(timesOf(200, (random) => covers(estimate(300, random).intervalMs, 0.95))).toBeGreaterThanOrEqual(184);
  });

  it('says where so few requests set no upper end', () => {
    // All of 40 lie below P95 one time in eight.
    expect([40, 1000].map((count) => estimate(count, seededRandom(1)).mayBeHigher)).toEqual([true, false]);
  });

  it('puts each value at the middle of its weight', () => {
    // The middles are 0, 5 and 6 from the first.
    expect(weightedPercentiles(Float64Array.of(30, 10, 20), Float64Array.of(1, 9, 1), [0, 50, 100])).toEqual([
      10, 16, 30,
    ]);
  });
});

it('summarises a tail-sampled set as the traffic that it stands for', () => {
  // Of waits from 0 to 999 ms, a tenth of those under 900 were kept.
  const { requests } = setOf(190, (at) => ({
    ledger: [segment('app-step', 'x', at < 90 ? 10 * at + 4.5 : 810 + at)],
    weight: at < 90 ? 10 : 1,
  }));
  const { mean, p50, p95 } = summarizeMetric(requests, 'application');
  expect(mean.ms).toBeCloseTo(499.5);
  expect([p50.ms, p95.ms]).toEqual([expect.closeTo(500, -1), expect.closeTo(950, -1)]);
});
