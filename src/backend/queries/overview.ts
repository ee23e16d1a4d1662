import { estimateFirstToken, headline } from '../../core/diagnosis';
import { FIRST_TOKEN_SCOPES, SLICE_KEYS, type MetricKey, type SliceKey } from '../../core/model/request';
import { slowAndTypical } from '../../core/stats/cohorts';
import { summarizeMetric } from '../../core/stats/summary';
import type { MetricRow, Overview } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import { meanStepsBar } from './bars';
import type { Explorer, Filtered, Requests } from './explorer';

/** With fewer, the slowest tenth is just the slowest request. */
const MIN_REQUESTS_FOR_SLOW_BAR = 3;

/** What can still be said where first content is not recorded. */
const KNOWN_ANYWAY: readonly MetricKey[] = ['beforeModelCall', 'retrieval', ...FIRST_TOKEN_SCOPES, 'total'];

export function metricRow(requests: Requests, metric: MetricKey): MetricRow {
  const { n, p50, p95, mean } = summarizeMetric(requests, metric);
  const exact = mean.basis === 'bounded' ? requests.filter((request) => request.metric(metric).ms !== null).length : n;
  return { metric, known: n, exact, p50, p95 };
}

const unknownSlices = (requests: Requests): SliceKey[] =>
  SLICE_KEYS.filter((slice) => requests.every((request) => request.slice(slice).basis === 'unknown'));

function overviewOf(explorer: Explorer, filtered: Filtered): Overview {
  const { requests, counted, scope } = filtered;
  const { answer, detail } = headline(explorer.set, requests);
  const cohorts = slowAndTypical(requests, scope);
  const lacksFirstContent = cohorts.rankedBy === 'known-part';
  const shown =
    cohorts.ranked.length < MIN_REQUESTS_FOR_SLOW_BAR ? (['typical'] as const) : (['typical', 'slow'] as const);
  const metrics =
    scope === 'total' || lacksFirstContent
      ? KNOWN_ANYWAY.map((metric) => metricRow(counted, metric)).filter(({ known }) => known > 0)
      : FIRST_TOKEN_SCOPES.map((metric) => metricRow(counted, metric));
  const estimate = lacksFirstContent ? estimateFirstToken(requests) : null;
  return {
    headline: answer.text,
    detail: detail.map(({ id, text }) => ({
      text,
      selects: id.includes('over-budget') ? { kind: 'over-budget' } : null,
    })),
    scope,
    requests: counted.length,
    uncounted: requests.length - counted.length,
    lacksFirstContent,
    cohorts: shown
      .filter((cohort) => cohorts[cohort].length > 0)
      .map((cohort) => ({ cohort, requests: cohorts[cohort].length, bar: meanStepsBar(cohorts[cohort], scope) })),
    unknownSlices: scope === 'total' ? [] : unknownSlices(counted),
    metrics,
    estimate: estimate && { ms: estimate.ms, intervalMs: estimate.intervalMs },
  };
}

export const overview = (explorer: Explorer, { filter }: Subset): Overview =>
  explorer.remember('overview', [filter], () => overviewOf(explorer, explorer.filtered(filter)));
