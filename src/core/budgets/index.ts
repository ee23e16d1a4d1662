/** Which first-token limit holds for a request, and whether the data shows that it was broken. */
import { lowerMs } from '../model/measure';
import type { Config } from '../config/schema';
import { cached } from '../lists';
import { FIRST_TOKEN_SCOPES, type FirstTokenScope, type RequestRecord } from '../model/request';
import { isFirstToken } from '../model/scopes';
import { matchesRoute } from '../text/wildcard';
import { PRESETS } from './presets';

export { PERCEIVED_LIMITS_MS, PRESETS, type Preset } from './presets';

export interface Budget {
  readonly metric: FirstTokenScope;
  readonly percentile: number;
  readonly limitMs: number;
}

/** The route's own first-token budget, else the one for all routes, else the preset's. Null if that has none. */
export function budgetFor(config: Config, route?: string): Budget | null {
  let general: Budget | undefined;
  for (const { route: pattern, metric, percentile, limitMs } of config.budgets) {
    if (!isFirstToken(metric)) continue;
    if (pattern === undefined) general ??= { metric, percentile, limitMs };
    else if (route !== undefined && matchesRoute(pattern, route)) return { metric, percentile, limitMs };
  }
  if (general) return general;
  const limitMs = PRESETS[config.preset].firstTokenMs;
  return limitMs === null ? null : { metric: 'client', percentile: 95, limitMs };
}

/** Looks at a request's route only where some budget names one. */
function byRoute(config: Config): (request: RequestRecord) => Budget | null {
  const general = budgetFor(config);
  if (config.budgets.every(({ route }) => route === undefined)) return () => general;
  const budgets = new Map<string | undefined, Budget | null>();
  return ({ labels }) => cached(budgets, labels.route, (route) => budgetFor(config, route));
}

/** The least that the wait at this scope can have been: a narrower scope's figure is a lower bound for it. */
export function leastWaitMs(request: RequestRecord, scope: FirstTokenScope): number | null {
  for (let i = FIRST_TOKEN_SCOPES.indexOf(scope); i < FIRST_TOKEN_SCOPES.length; i++) {
    const ms = lowerMs(request.metric(FIRST_TOKEN_SCOPES[i]!));
    if (ms !== null) return ms;
  }
  return null;
}

/** The requests that certainly waited longer than their route's limit. Others may have too. */
export function overBudget(config: Config, requests: readonly RequestRecord[]): RequestRecord[] {
  const budgetOf = byRoute(config);
  return requests.filter((request) => {
    const budget = budgetOf(request);
    return budget !== null && (leastWaitMs(request, budget.metric) ?? 0) > budget.limitMs;
  });
}

/** The one budget that holds for all these requests, or null where there is none or their routes' differ. */
export function sharedBudget(config: Config, requests: readonly RequestRecord[]): Budget | null {
  const budgetOf = byRoute(config);
  const first = requests[0] ? budgetOf(requests[0]) : null;
  const isSame = (other: Budget | null) =>
    other?.limitMs === first?.limitMs && other?.metric === first?.metric && other?.percentile === first?.percentile;
  return requests.every((request) => isSame(budgetOf(request))) ? first : null;
}
