/** Requests as blocks of a report: a table of many, and the ledger and waterfall of one. */
import { excerptText } from '../model/excerpt-text';
import { diagnoseRequest } from '../diagnosis';
import { lowerMs } from '../model/measure';
import type { RequestRecord } from '../model/request';
import type { TraceSet } from '../model/trace-set';
import { timelineOf } from '../requests';
import { lacksFirstContent } from '../stats/cohorts';
import { formatMeasure } from '../text/format';
import { formatCount, formatMs } from '../text/numbers';
import { labelName, METRIC_NAMES } from '../text/names';
import { t } from '../text/translate';
import { diagnosisBlocks } from './diagnosis-blocks';
import { section, type Block, type Document, type Table } from './document';
import { isoTime } from './json';

type Requests = readonly RequestRecord[];

const LEDGER_ROWS = 60;

/** Model requests first. Where most have no first content on record, the longest instead. */
export function slowestFirst(requests: Requests): RequestRecord[] {
  const byTotal = requests.filter(lacksFirstContent).length * 2 > requests.filter(({ llm }) => llm).length;
  const msOf = (request: RequestRecord) =>
    lowerMs(byTotal ? request.metric('total') : request.metric(request.scope)) ?? 0;
  return requests.toSorted((a, b) => Number(b.llm) - Number(a.llm) || msOf(b) - msOf(a));
}

function longestPart(request: RequestRecord): string {
  const ledger = request.ledger();
  const totals = new Map<string, number>();
  for (const { label, ms } of ledger) totals.set(label, (totals.get(label) ?? 0) + ms);
  const [label, ms] = [...totals].reduce((best, next) => (next[1] > best[1] ? next : best), ['', 0]);
  return label === '' ? '' : `${labelName(label).replace(/ \(.{30,}\)$/, '')} ${formatMs(ms)}`;
}

export function requestTable(requests: Requests): Table {
  const count = (tokens: number | null) => (tokens === null ? '?' : formatCount(tokens));
  return {
    type: 'table',
    head: [t('Request'), t('Started (UTC)'), t('Wait'), t('Scope'), t('Tokens'), t('Longest part'), t('Id')],
    align: 'llrlrll',
    rows: requests.map((request) => [
      request.status === 'ok' ? request.name : `${request.name} (${request.status})`,
      isoTime(request.startEpochMs)?.slice(5, 19).replace('T', ' ') ?? '',
      formatMeasure(request.metric(request.scope)),
      request.scope,
      (request.inputTokens ?? request.outputTokens) === null
        ? ''
        : `${count(request.inputTokens)} → ${count(request.outputTokens)}`,
      longestPart(request),
      request.id,
    ]),
  };
}

export function requestTitle(request: RequestRecord): string {
  const { name, scope } = request;
  return `${name}: ${formatMeasure(request.metric(scope))} (${t(METRIC_NAMES[scope].name)}, ${t(METRIC_NAMES[scope].formula)})`;
}

export const waterfallOf = (set: TraceSet, request: RequestRecord): Block => ({
  type: 'waterfall',
  timeline: timelineOf(set, request),
  unresolvedMs: request.unresolvedMs,
});

function ledgerBlocks(request: RequestRecord): Block[] {
  const [ledger, { unresolvedMs }] = [request.ledger(), request];
  const longest = new Set(ledger.toSorted((a, b) => b.ms - a.ms).slice(0, LEDGER_ROWS));
  const rest = ledger.filter((segment) => !longest.has(segment));
  const rows = ledger
    .filter((segment) => longest.has(segment))
    .map(({ slices, label, service, ms, evidence }) => [
      slices.join('/'),
      labelName(label),
      service ?? '',
      formatMs(ms),
      evidence === label ? '' : evidence,
    ]);
  if (rest.length > 0) {
    const restMs = rest.reduce((sum, { ms }) => sum + ms, 0);
    rows.push(['', t('{count} shorter segments', { count: formatCount(rest.length) }), '', formatMs(restMs), '']);
  }
  if (unresolvedMs > 0) rows.push(['?', t('first content is somewhere in this time'), '', formatMs(unresolvedMs), '']);
  const head = [t('Slice'), t('Segment'), t('Service'), t('Time'), t('Read from')];
  return rows.length === 0 ? [] : [{ type: 'table', head, align: 'lllrl', rows }];
}

/** One request explained against its peers. */
export function requestDocument(set: TraceSet, request: RequestRecord, peers: Requests): Document {
  const labels = Object.entries(request.labels).map(([key, value]) => `${key} = ${value}`);
  return [
    { type: 'title', text: requestTitle(request) },
    {
      type: 'note',
      text: [request.id, isoTime(request.startEpochMs), request.status, ...labels, excerptText(set.input.excerpt)]
        .filter(Boolean)
        .join(' · '),
    },
    ...section(t('Critical path, inferred from timing'), ledgerBlocks(request)),
    ...section(t('Waterfall'), [waterfallOf(set, request)]),
    ...diagnosisBlocks(diagnoseRequest(set, request, peers)),
  ];
}
