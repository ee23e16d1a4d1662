/** One request's figure for a budget, also where it does not record the budget's scope. */
import type { Config } from '../config/schema';
import { bounded, lowerMs, upperMs, type Measure } from '../model/measure';
import { FIRST_TOKEN_SCOPES, type FirstTokenScope, type MetricKey, type RequestRecord } from '../model/request';
import { translatable } from '../text/message';
import { budgetsByRoute } from './limits';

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
  const budgetOf = budgetsByRoute(config);
  return requests.filter((request) => {
    const budget = budgetOf(request);
    return budget !== null && (leastWaitMs(request, budget.metric) ?? 0) > budget.limitMs;
  });
}

const NARROWER = translatable('Only a narrower scope is recorded, which is a lower bound for this one.');

/** The request's figure for a budget. It lies between those of the narrower scopes and those of the wider. */
export function budgetFigure(request: RequestRecord, metric: MetricKey): Measure {
  const own = request.metric(metric);
  const scope = FIRST_TOKEN_SCOPES.find((name) => name === metric);
  if (own.basis !== 'unknown' || !scope || !request.llm) return own;
  const wider = FIRST_TOKEN_SCOPES.slice(0, FIRST_TOKEN_SCOPES.indexOf(scope)).map((name) =>
    upperMs(request.metric(name)),
  );
  const [leastMs, mostMs] = [leastWaitMs(request, scope), wider.findLast((ms) => ms !== null) ?? null];
  if (leastMs === null && mostMs === null) return own;
  return bounded(
    leastMs ?? 0,
    mostMs,
    request.metric(request.scope).evidence,
    mostMs === null ? NARROWER : own.missing,
  );
}
