/** Which first-token limit holds for a request, and whether the data shows that it was broken. */
import type { Config } from '../config/schema';
import { lowerMs } from '../model/measure';
import { FIRST_TOKEN_SCOPES, type FirstTokenScope, type RequestRecord } from '../model/request';
import { isFirstToken } from '../model/scopes';
import { PRESETS } from './presets';

export { PERCEIVED_LIMITS_MS, PRESETS, type Preset } from './presets';

export interface Budget {
  readonly metric: FirstTokenScope;
  readonly percentile: number;
  readonly limitMs: number;
}

/** The route's own first-token budget, else the one for all routes, else the preset's. Null if that has none. */
export function budgetFor(config: Config, route?: string): Budget | null {
  for (const wanted of [route, undefined]) {
    for (const { route: only, metric, percentile, limitMs } of config.budgets) {
      if (only === wanted && isFirstToken(metric)) return { metric, percentile, limitMs };
    }
  }
  const limitMs = PRESETS[config.preset].firstTokenMs;
  return limitMs === null ? null : { metric: 'client', percentile: 95, limitMs };
}

/** The least that the wait at this scope can have been: a narrower scope's figure is a lower bound for it. */
export function leastWaitMs(request: RequestRecord, scope: FirstTokenScope): number | null {
  for (let i = FIRST_TOKEN_SCOPES.indexOf(scope); i < FIRST_TOKEN_SCOPES.length; i++) {
    const ms = lowerMs(request.metrics[FIRST_TOKEN_SCOPES[i]!]);
    if (ms !== null) return ms;
  }
  return null;
}

/** The requests that certainly waited longer than their route's limit. Others may have too. */
export function overBudget(config: Config, requests: readonly RequestRecord[]): RequestRecord[] {
  return requests.filter((request) => {
    const budget = budgetFor(config, request.labels.route);
    return budget !== null && (leastWaitMs(request, budget.metric) ?? 0) > budget.limitMs;
  });
}

/** The one budget that holds for all these requests, or null where there is none or their routes' differ. */
export function sharedBudget(config: Config, requests: readonly RequestRecord[]): Budget | null {
  const routes = new Set(requests.map((request) => request.labels.route));
  const [first = null, ...others] = Array.from(routes, (route) => budgetFor(config, route));
  const isSame = (other: Budget | null) => other?.limitMs === first?.limitMs && other?.metric === first?.metric;
  return others.every(isSame) ? first : null;
}
