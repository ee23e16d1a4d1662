import { describe, expect, it } from 'vitest';
import { UNKNOWN, bounded, measured } from '../../../src/core/model/measure';
import { slowAndTypical } from '../../../src/core/stats/cohorts';
import { estimateFirstToken } from '../../../src/core/stats/estimate';
import { logPValueOfAtLeast } from '../../../src/core/stats/distributions';
import { inFlightAtStart } from '../../../src/core/stats/in-flight';
import { percentile } from '../../../src/core/stats/percentile';
import { fitLine } from '../../../src/core/stats/regression';
import { summarize } from '../../../src/core/stats/summary';
import { segment, setOf } from '../diagnosis/records';

describe('summaries', () => {
  it('interpolates between ranks', () => {
    expect([0, 50, 90, 100].map((percent) => percentile([40, 10, 30, 20], percent))).toEqual([10, 25, 37, 40]);
  });

  it('leaves out unknowns, and bounds by the minima and maxima', () => {
    const summary = summarize([measured(100), UNKNOWN, bounded(200, 600), bounded(300, null)]);
    expect(summary).toMatchObject({ n: 3, p50: { minMs: 200, maxMs: 600 }, mean: { minMs: 200, maxMs: null } });
  });

  it('knows nothing of an empty list', () => {
    expect(summarize([])).toMatchObject({ n: 0, p95: { basis: 'unknown' } });
  });
});

describe('cohorts', () => {
  const waits = (more = (_i) => ({})) =>
    setOf(21, (i) => ({ ledger: [segment('app-step', 'x', i)], ...more(i) })).requests;
  const indexes = (requests) => requests.map(({ index }) => index);

  it('are P90 and above, and the middle half', () => {
    const { slow, typical } = slowAndTypical(waits(), 'application');
    expect(indexes(slow)).toEqual([18, 19, 20]);
    expect(indexes(typical)).toEqual([5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
  });

  it('rank by the known part, not the length of the answer, where first content is not recorded', () => {
    const cohorts = slowAndTypical(
      waits((i) => ({ unresolvedMs: 9000 - 100 * i })),
      'application',
    );
    expect([cohorts.rankedBy, indexes(cohorts.slow)]).toEqual(['known-part', [18, 19, 20]]);
  });
});

it('counts the other requests in flight', () => {
  const { requests } = setOf(4, (i) => ({ atMs: [0, 500, 900, 1500][i], ledger: [segment('app-step', 'x', 0)] }));
  expect([...inFlightAtStart(requests)]).toEqual([0, 1, 2, 1]);
  expect([...inFlightAtStart(requests.toReversed())]).toEqual([1, 2, 1, 0]);
});

it("matches Fisher's exact test", () => {
  // (C(4,3)·C(4,1) + C(4,4)) ÷ C(8,4)
  expect(Math.exp(logPValueOfAtLeast(3, 4, 4, 8))).toBeCloseTo(17 / 70, 4);
});

it('fits one slope within groups at different levels', () => {
  const xs = [1, 2, 3, 11, 12, 13];
  expect(fitLine(xs, [102, 104, 106, 2, 4, 6], { codes: [0, 0, 0, 1, 1, 1], count: 2 }).slope).toBeCloseTo(2);
});

describe('the estimate of the first token', () => {
  const calls = (tokensOf) =>
    setOf(200, (_, draw) => {
      const outputTokens = tokensOf(draw);
      const durationMs = draw.ms(600) + 25 * (outputTokens - 1);
      return { ledger: [], unresolvedMs: durationMs, outputTokens, call: { durationMs, outputTokens, streamed: true } };
    }).requests;

  it('recovers the wait before the output', () => {
    const { intervalMs, perTokenMs } = estimateFirstToken(calls((draw) => 10 + Math.floor(300 * draw.unit())));
    expect(intervalMs[0]).toBeLessThan(600);
    expect(intervalMs[1]).toBeGreaterThan(600);
    expect(perTokenMs).toBeCloseTo(25, 0);
  });

  it('is withheld where the answers are all about as long', () => {
    expect(estimateFirstToken(calls((draw) => draw.of([200, 201, 202])))).toBeNull();
  });
});
