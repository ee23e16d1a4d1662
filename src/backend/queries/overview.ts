import { estimateFirstToken, headline } from '../../core/diagnosis';
import { isLoadTest } from '../../core/model/load-test';
import { FIRST_TOKEN_SCOPES, SLICE_KEYS, type MetricKey, type Requests, type SliceKey } from '../../core/model/request';
import { slowAndTypical } from '../../core/stats/cohorts';
import { summarizeMetric } from '../../core/stats/summary';
import { cohortBars } from '../../core/views/bars';
import type { MetricRow, Overview } from '../../protocol/replies';
import type { Subset } from '../../protocol/view-state';
import type { Explorer, Filtered } from './explorer';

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
  const { answer, detail, otherMilestone } = headline(explorer.set, requests);
  const lacksFirstContent = slowAndTypical(requests, scope).rankedBy === 'known-part';
  const metrics =
    scope === 'total' || lacksFirstContent
      ? KNOWN_ANYWAY.map((metric) => metricRow(counted, metric)).filter(({ known }) => known > 0)
      : FIRST_TOKEN_SCOPES.map((metric) => metricRow(counted, metric));
  const estimate = lacksFirstContent ? estimateFirstToken(requests) : null;
  return {
    headline: answer,
    otherMilestone,
    detail: detail.map((text) => ({
      text,
      selects: text.id.includes('over-budget') ? { kind: 'over-budget' } : null,
    })),
    scope,
    requests: counted.length,
    uncounted: requests.length - counted.length,
    lacksFirstContent,
    hasStartTimes: requests.length === 0 || requests.some(({ startEpochMs }) => startEpochMs !== null),
    isLoadTest: isLoadTest(requests),
    cohorts: cohortBars(requests, scope),
    unknownSlices: scope === 'total' || isLoadTest(requests) ? [] : unknownSlices(counted),
    metrics,
    estimate: estimate && { ms: estimate.ms, intervalMs: estimate.intervalMs },
  };
}

export const overview = (explorer: Explorer, { filter }: Subset): Overview =>
  explorer.remember('overview', [filter], () => overviewOf(explorer, explorer.filtered(filter)));
