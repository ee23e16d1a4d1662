import { budgetFor, leastWaitMs } from '../../core/budgets';
import type { Config } from '../../core/config/schema';
import { bounded, lowerMs, upperMs, type Measure } from '../../core/model/measure';
import { FIRST_TOKEN_SCOPES, type MetricKey, type RequestRecord } from '../../core/model/request';
import { matchesRoute } from '../../core/text/wildcard';
import { byHour } from '../../core/stats/hours';
import { percentileOfMeasures } from '../../core/stats/summary';
import { translatable } from '../../core/text/translate';
import type { BudgetRow } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer, Requests } from './explorer';
import { countedIn } from './overview';

type Budget = Config['budgets'][number];

const NARROWER = translatable('Only a narrower scope is recorded, which is a lower bound for this one.');

/** The request's figure for a budget. A narrower scope's can break the budget, but never pass it. */
export function budgetFigure(request: RequestRecord, metric: MetricKey): Measure {
  const own = request.metrics[metric];
  const scope = FIRST_TOKEN_SCOPES.find((name) => name === metric);
  const leastMs = own.basis === 'unknown' && scope ? leastWaitMs(request, scope) : null;
  return leastMs === null ? own : bounded(leastMs, null, request.ttft.evidence, NARROWER);
}

function judge({ metric, percentile, limitMs }: Budget, requests: Requests): Pick<BudgetRow, 'actual' | 'result'> {
  const actual = percentileOfMeasures(
    requests.map((request) => budgetFigure(request, metric)),
    percentile,
  );
  const result =
    (lowerMs(actual) ?? 0) > limitMs ? 'broken' : (upperMs(actual) ?? Infinity) <= limitMs ? 'met' : 'undecided';
  return { actual, result };
}

export function budgets(explorer: Explorer, { filter }: Subset): BudgetRow[] {
  const { config } = explorer.set;
  const filtered = explorer.filtered(filter);
  const preset = filtered.scope === 'total' ? null : budgetFor(config);
  const all: readonly Budget[] = config.budgets.length > 0 ? config.budgets : preset ? [preset] : [];
  return all.map((budget) => {
    const requests = countedIn(filtered).filter(({ labels }) => matchesRoute(budget.route, labels.route));
    const hours = byHour(requests).map((hour) => judge(budget, hour.requests).result);
    const broken = hours.filter((result) => result === 'broken').length;
    return {
      ...budget,
      ...judge(budget, requests),
      route: budget.route ?? null,
      hours: { total: hours.length, broken },
    };
  });
}
