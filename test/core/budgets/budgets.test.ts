import { expect, it } from 'vitest';
import { budgetFor, overBudget } from '../../../src/core/budgets';
import { DEFAULT_CONFIG } from '../../../src/core/config/schema';
import { segment, setOf } from '../diagnosis/records';

it("takes the preset's limit", () => {
  const limits = ['voice', 'chat', 'rag', 'long-document'].map(
    (preset) => budgetFor({ ...DEFAULT_CONFIG, preset })?.limitMs,
  );
  expect(limits).toEqual([300, 500, 800, undefined]);
});

it("prefers a route's own first-token budget to the general one", () => {
  const budgets = [
    { metric: 'client', percentile: 95, limitMs: 900 },
    { route: '/a', metric: 'total', percentile: 95, limitMs: 9000 },
    { route: '/a', metric: 'application', percentile: 50, limitMs: 200 },
  ];
  expect(['/a', '/b'].map((route) => budgetFor({ ...DEFAULT_CONFIG, budgets }, route).limitMs)).toEqual([200, 900]);
});

it('lets * in a route stand for any text, as check does', () => {
  const budgets = [{ route: '/sum*', metric: 'client', percentile: 95, limitMs: 3000 }];
  const limits = ['/summarize', '/answer', undefined].map(
    (route) => budgetFor({ ...DEFAULT_CONFIG, budgets }, route).limitMs,
  );
  expect(limits).toEqual([3000, 500, 500]);
});

it('lets a narrower scope break a budget, and never a wider one', () => {
  const { requests } = setOf(2, (i) => ({ ledger: [segment('app-step', 'x', [400, 600][i])] }));
  expect(overBudget(DEFAULT_CONFIG, requests)).toEqual([requests[1]]);
  const budgets = [{ metric: 'modelCall', percentile: 95, limitMs: 100 }];
  expect(overBudget({ ...DEFAULT_CONFIG, budgets }, requests)).toEqual([]);
});
