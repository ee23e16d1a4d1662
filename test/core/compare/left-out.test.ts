import { describe, expect, it } from 'vitest';
import { compare } from '../../../src/core/compare';
import { english } from '../../../src/core/text/message';
import { segment, setOf } from '../diagnosis/records';

/** Unmarked requests take 4 s longer, somewhere in their model call. */
function sideOf(count, isUnmarked = (_index) => false) {
  const set = setOf(
    count,
    (index, draw) => {
      const lookup = segment('app-step', 'lookup', 100 + 5 * draw.unit());
      return isUnmarked(index)
        ? { ledger: [lookup], unresolvedMs: 5300 }
        : { ledger: [lookup, segment('model-call', 'call', 300)] };
    },
    { seed: isUnmarked(0) ? 2 : 1 },
  );
  return { name: 'set', set, requests: set.requests };
}

describe('requests that lack the marks of the rest', () => {
  const result = compare({ before: sideOf(100), after: sideOf(100, (index) => index % 5 < 2) });

  it('keep the first token from being called unchanged', () => {
    expect([result.verdict, result.reason]).toEqual(['inconclusive', 'left-out']);
    expect(result.diagnosis.observations.find(({ id }) => id === 'change.left-out').args).toMatchObject({
      count: 40,
      total: 100,
    });
  });

  it('count for total time', () => {
    const { verdict, ms } = result.others.total;
    expect([verdict, result.hasRegression]).toEqual(['regressed', true]);
    expect(ms.after - ms.before).toBeCloseTo(0.4 * 4000, -1);
  });
});

it('gives no interval in the headline for one request a side', () => {
  const { headline } = compare({ before: sideOf(1), after: sideOf(2) });
  expect(headline.detail.map(english).join(' ')).not.toMatch(/99%|1 requests/);
});
