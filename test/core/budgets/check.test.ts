import { describe, expect, it } from 'vitest';
import { checkBudgets, configuredLimits, limitOf, presetLimits } from '../../../src/core/budgets';
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { english } from '../../../src/core/text/message';
import { segment, setOf } from '../diagnosis/records';

const requestsOf = (count, draft) =>
  setOf(count, (index) => {
    const { ms, ...more } = draft(index);
    return { ledger: [segment('model-call', 'call', ms)], ...more };
  }).requests;
const application = (limitMs, percentile) => [limitOf(limitMs, { metric: 'application', percentile })];
const ramp = requestsOf(101, (index) => ({ ms: 100 + index }));

describe('a budget', () => {
  it('counts each request for as many as it stands for', () => {
    // The slow half of the traces are 1% of the traffic.
    const sampled = requestsOf(100, (index) => (index % 2 ? { ms: 2000 } : { ms: 100, weight: 99 }));
    expect(checkBudgets(sampled, application(500)).result).toBe('met');
  });

  it('has no upper end to its percentile where the requests are few', () => {
    const [{ intervalMs }] = checkBudgets(ramp.slice(0, 20), application(500)).budgets;
    expect(intervalMs).toEqual([expect.any(Number), null]);
  });

  it('is met up to its limit, and broken beyond it', () => {
    expect(checkBudgets(ramp, application(195))).toMatchObject({
      result: 'met',
      budgets: [{ actual: { ms: 195 }, requests: 101 }],
    });
    expect(checkBudgets(ramp, application(194)).result).toBe('broken');
    expect(checkBudgets(ramp, application(150, 50)).result).toBe('met');
  });

  it('can be broken by a narrower scope, but never passed', () => {
    expect(checkBudgets(ramp, [limitOf(150)]).result).toBe('broken');
    const { result, budgets } = checkBudgets(ramp, [limitOf(60_000)]);
    expect([result, budgets[0].actual.minMs, budgets[0].actual.maxMs]).toEqual(['undecided', 195, null]);
    expect(english(budgets[0].toDecide)).toMatch(/ttft\.first_content\.received.*"application"/);
  });

  it('is decided by a range only where the whole range is on one side', () => {
    const blind = requestsOf(20, () => ({ ms: 200, unresolvedMs: 1000 }));
    expect([100, 500, 1200].map((ms) => checkBudgets(blind, application(ms)).result)).toEqual([
      'broken',
      'undecided',
      'met',
    ]);
  });

  it('is passed by a wider scope', () => {
    expect(checkBudgets(ramp, [limitOf(300, { metric: 'modelCall' })]).result).toBe('met');
  });

  it('is not passed by the survivors alone', () => {
    const failing = (every) =>
      requestsOf(100, (index) => ({ ms: 100, ...(index % every === 0 && { status: 'error', llm: false }) }));
    expect(checkBudgets(failing(5), application(500))).toMatchObject({
      result: 'undecided',
      budgets: [{ failed: 20 }],
    });
    expect(checkBudgets(failing(50), application(500)).result).toBe('met');
  });

  it('is undecided where no request matches', () => {
    expect(checkBudgets([], application(500)).result).toBe('undecided');
  });

  it('is held against total duration where no model is called', () => {
    const plain = requestsOf(10, () => ({ ms: 300, llm: false }));
    expect(checkBudgets(plain, presetLimits('chat'))).toMatchObject({ result: 'met', budgets: [{ metric: 'total' }] });
  });
});

describe('hour by hour', () => {
  const day = (slowCount) =>
    requestsOf(1000, (index) => ({ atMs: index * 36_000, ms: index >= 300 && index < 300 + slowCount ? 900 : 100 }));

  it('fails on one clearly bad hour that the whole day hides', () => {
    const { result, budgets } = checkBudgets(day(30), application(500));
    expect([result, budgets.map((budget) => budget.result)]).toEqual(['broken', ['met', 'broken']]);
    expect(budgets[1].where[0]).toEqual({ key: 'time', op: '>=', value: '2025-05-06T13:00:00.000Z' });
    expect(checkBudgets(day(30), application(500), { hourly: false }).result).toBe('met');
  });

  it('reports an hour that chance could have broken, without failing', () => {
    const { result, budgets } = checkBudgets(day(7), application(500));
    expect([result, budgets[0].hours.filter((hour) => hour.result === 'broken').length]).toEqual(['met', 1]);
  });
});

describe('the budgets of a settings file', () => {
  const routes = requestsOf(40, (index) =>
    index % 2 ? { ms: 2000, labels: { route: '/docs/sum' } } : { ms: 200, labels: { route: '/ask' } },
  );
  const own = { route: '/docs/*', metric: 'application', percentile: 95, limitMs: 3000 };
  const resultsOf = (budgets) =>
    checkBudgets(routes, configuredLimits({ ...DEFAULT_CONFIG, budgets })).budgets.map(({ result, requests }) => [
      result,
      requests,
    ]);

  it("let a route's own replace the one for all routes", () => {
    expect(resultsOf([own, { metric: 'application', percentile: 95, limitMs: 300 }])).toEqual([
      ['met', 20],
      ['met', 20],
    ]);
  });

  it('leave the other routes to the preset', () => {
    expect(resultsOf([own])).toEqual([
      ['met', 20],
      ['undecided', 20],
    ]);
    expect(resultsOf([{ ...own, route: '/*' }])).toEqual([['met', 40]]);
  });
});
