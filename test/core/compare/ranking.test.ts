import { expect, it } from 'vitest';
import { rankGroups } from '../../../src/core/compare/ranking';
import { segment, setOf } from '../diagnosis/records';

/** 100 requests for each model, in turn. */
function rankingOf(models) {
  const names = Object.keys(models);
  const { requests } = setOf(100 * names.length, (index, draw) => {
    const model = names[index % names.length];
    const { ms, appMs = 20, ...more } = models[model](draw);
    const call = more.unresolvedMs ? [] : [segment('model-call', 'call', ms)];
    return { labels: { model }, ledger: [segment('app-step', 'x', appMs), ...call], ...more };
  });
  return rankGroups(requests, 'model');
}

const around = (ms) => (draw) => ({ ms: ms + 100 * draw.unit() });

it('ranks by the tail, shares a rank between groups that are alike, and counts failures as late', () => {
  const { groups, upTo } = rankingOf({
    spiky: (draw) => ({ ms: draw.unit() < 0.25 ? 3000 : 100 }),
    failing: (draw) => (draw.unit() < 0.3 ? { ms: 5, status: 'error', signal: 'none' } : { ms: 50 }),
    steady: around(500),
    twin: around(500),
  });
  expect(upTo).toBe('end');
  expect(Object.fromEntries(groups.map(({ value, rank }) => [value, rank]))).toEqual({
    steady: 1,
    twin: 1,
    spiky: 3,
    failing: 4,
  });
  expect(groups.map(({ failed }) => failed > 15)).toEqual([false, false, false, true]);
});

it('does not put a group first for recording less', () => {
  const { groups, upTo } = rankingOf({ blind: () => ({ unresolvedMs: 5000 }), a: around(500), b: around(900) });
  expect([upTo, groups.map(({ rank }) => rank)]).toEqual(['model-call', [1, 1, 1]]);
});
