/** The short items under the headline that qualify its figure. */
import { isGuideline, overBudget, sharedBudget } from '../budgets';
import type { RequestRecord, Scope } from '../model/request';
import { isWithin } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { lacksFirstContent } from '../stats/cohorts';
import { percentileInterval, summarizeMetric } from '../stats/summary';
import { message } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatRange } from '../text/numbers';
import { phrase, type Phrase } from '../text/phrase';
import { isMost } from '../lists';
import { shareAmong } from '../stats/weights';

/** With fewer requests a P95 is little more than the maximum. */
export const MIN_REQUESTS_FOR_P95 = 10;

/** Bounds this close say when the content came, whatever the first chunk held. */
const CLOSE_BOUNDS_RATIO = 1.1;

export function endsAtChunk(request: RequestRecord, scope: Scope): boolean {
  if (request.signal !== 'first-chunk') return false;
  const wait = request.metric(scope);
  return wait.basis !== 'bounded' || (wait.maxMs ?? Infinity) > CLOSE_BOUNDS_RATIO * wait.minMs;
}

/** Audio exists only outside the model call. */
export const isSpoken = (requests: readonly RequestRecord[], scope: Scope) =>
  scope !== 'total' && !isWithin(scope, 'modelCall') && isMost(requests, ({ isVoice }) => isVoice);

export function budgetNote(set: TraceSet, requests: readonly RequestRecord[], scope: Scope): Phrase | null {
  const share = shareAmong(overBudget(set.config, requests), requests);
  if (share === 0 || requests.length === 1 || isGuideline(set.config)) return null;
  const budget = sharedBudget(set.config, requests);
  if (!budget) return phrase('headline.over-budgets', "{share} are over their route's budget", { share });
  const args = { share, limitMs: budget.limitMs };
  const isExact = share > 0.99 || requests.every((request) => request.metric(budget.metric).ms !== null);
  if (isExact && !isWithin(scope, budget.metric)) {
    const narrower = { ...args, scope: message(METRIC_NAMES[budget.metric].name) };
    return phrase('headline.over-budget', '{share} are over the {limitMs} budget ({scope})', narrower);
  }
  return isExact
    ? phrase('headline.over-budget', '{share} are over the {limitMs} budget', args)
    : phrase('headline.over-budget-at-least', 'at least {share} are over the {limitMs} budget', args);
}

/** With more requests, the doubt of a P95 is small beside the figure. */
const MOST_REQUESTS_FOR_P95_NOTE = 100;

export function p95Note(requests: readonly RequestRecord[], scope: Scope): Phrase | null {
  const { length } = requests;
  if (length < MIN_REQUESTS_FOR_P95 || length > MOST_REQUESTS_FOR_P95_NOTE) return null;
  const waits = requests.map((request) => request.metric(scope));
  // A wait that is only bounded is said to be so already.
  if (waits.some(({ ms }) => ms === null)) return null;
  const [lowMs, highMs] = percentileInterval(requests, waits, 95);
  if (lowMs === null) return null;
  return highMs === null
    ? phrase('headline.p95-interval', 'from so few, P95 may be anything from {lowMs} up', { lowMs })
    : phrase('headline.p95-interval', 'from so few, P95 may be {range}', { range: formatRange(lowMs, highMs) });
}

const medianOf = (requests: readonly RequestRecord[], metric: Scope | 'beforeModelCall') =>
  summarizeMetric(requests, metric).p50;

/** The figure that a backend dashboard would show, or how much of the wait is known at all. */
export function innerNote(requests: readonly RequestRecord[], scope: Scope): Phrase | null {
  if (isMost(requests, lacksFirstContent)) {
    const ms = medianOf(requests, 'beforeModelCall').ms;
    if (!ms) return null;
    return isMost(requests, ({ rounds }) => rounds > 1)
      ? phrase('headline.before-call', '{ms} pass before the answering call is sent', { ms })
      : phrase('headline.before-call', '{ms} pass before the model is called', { ms });
  }
  if (!isSpoken(requests, scope) && isMost(requests, (request) => endsAtChunk(request, scope))) {
    return phrase('headline.chunk-may-be-empty', 'that chunk may hold no text yet');
  }
  const engineMs = scope === 'engine' ? null : medianOf(requests, 'engine').ms;
  if (engineMs !== null) return phrase('headline.engine-alone', 'the engine alone reports {ms}', { ms: engineMs });
  const ms = scope === 'engine' || scope === 'modelCall' ? null : medianOf(requests, 'modelCall').ms;
  return ms === null ? null : phrase('headline.call-alone', 'the model call alone takes {ms}', { ms });
}
