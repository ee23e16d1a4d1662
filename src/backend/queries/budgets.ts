import { checkBudgets, limitsFor } from '../../core/budgets';
import { formatCondition } from '../../core/filter';
import { unreadFilesText } from '../../core/report/check-report';
import type { BudgetRow, Capped } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer } from './explorer';
import { capped } from './lists';

/** A reply does not grow with the routes. The page says how many more there are. */
const MAX_ROWS = 50;

export function budgets(explorer: Explorer, { filter }: Subset): Capped<BudgetRow> {
  const { requests } = explorer.filtered(filter);
  const check = checkBudgets(requests, limitsFor(explorer.set.config, requests));
  const { unreadFiles } = explorer.set.input;
  // The page has no overall result, so each budget that would pass says it.
  const rows = check.budgets.map((budget) =>
    budget.result === 'met' && unreadFiles.length > 0
      ? { ...budget, result: 'undecided' as const, toDecide: unreadFilesText(unreadFiles) }
      : budget,
  );
  return capped(rows, MAX_ROWS, ({ metric, percentile, limitMs, where, actual, result, toDecide, hours }) => ({
    metric,
    percentile,
    limitMs,
    where,
    actual,
    result,
    toDecide,
    whereText: where.map(formatCondition).join(' '),
    hours: { total: hours.length, broken: hours.filter((hour) => hour.result === 'broken').length },
  }));
}
