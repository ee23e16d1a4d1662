import { expect, it } from 'vitest';
import { checkBudgets, limitOf } from '../../../src/core/budgets';
import { bounded, measured } from '../../../src/core/model/measure';
import { english } from '../../../src/core/text/message';
import { segment, setOf } from '../diagnosis/records';

const withoutModel = (status) =>
  setOf(40, () => ({ llm: false, status, ledger: [segment('app-step', 'lookup', 100)] })).requests;

it('does not pass a run in which every request fails before its model call', () => {
  expect(checkBudgets(withoutModel('ok'), [limitOf(800)]).result).toBe('met');
  expect(checkBudgets(withoutModel('error'), [limitOf(800)])).toMatchObject({
    result: 'undecided',
    budgets: [{ failed: 40 }],
  });
});

it("does not hold total duration against a model call's budget", () => {
  const check = checkBudgets(withoutModel('ok'), [limitOf(800, { metric: 'modelCall' })]);
  expect(check).toMatchObject({ result: 'undecided', budgets: [{ metric: 'modelCall' }] });
});

it('offers a narrower metric only where that would decide the budget', () => {
  const adviceFor = (unmarked) => {
    const { requests } = setOf(100, (index) => ({
      ledger: [segment('app-step', 'lookup', 100)],
      unresolvedMs: 5000,
      metrics: { modelCall: index < unmarked ? bounded(0, 5000) : measured(300) },
    }));
    return english(checkBudgets(requests, [limitOf(800, { metric: 'application' })]).budgets[0].toDecide);
  };
  expect(adviceFor(0)).toContain('"modelCall"');
  expect(adviceFor(40)).not.toContain('"modelCall"');
});
