/** The report on a set: the answer, the bars, the figures, the five lists. */
import { english } from '../text/message';
import { lowerMs } from '../model/measure';
import { diagnose, estimateFirstToken, headline } from '../diagnosis';
import { groupBy } from '../filter';
import { METRIC_KEYS, type RequestRecord, type Scope } from '../model/request';
import { headlineScope, measurable } from '../model/scopes';
import type { TraceSet } from '../model/trace-set';
import { slowAndTypical } from '../stats/cohorts';
import { meanBar } from '../stats/slice-bars';
import { formatMeasure } from '../text/format';
import { formatCount, formatMs, formatRange } from '../text/numbers';
import { METRIC_NAMES } from '../text/names';
import { t } from '../text/translate';
import { diagnosisBlocks } from './diagnosis-blocks';
import { list, section, type Block, type Document, type Plot } from './document';
import { metricSummaries, summaryAt, type ReportOptions } from './json';
import { requestTable, requestTitle, slowestFirst, waterfallOf } from './request-blocks';

type Requests = readonly RequestRecord[];

const MIN_REQUESTS_FOR_TWO_BARS = 10;
const MOST_GROUPS = 30;
const MOST_DOTS = 3000;
const MOST_PROBLEMS = 20;
const SLOWEST_LISTED = 10;

function bars(requests: Requests, scope: Scope): Block[] {
  const { ranked, typical, slow } = slowAndTypical(requests, scope);
  const rows = [{ name: ranked.length === 1 ? t('This request') : t('Typical request'), bar: meanBar(typical, scope) }];
  if (ranked.length >= MIN_REQUESTS_FOR_TWO_BARS) rows.push({ name: t('Slowest 10%'), bar: meanBar(slow, scope) });
  return ranked.length === 0 ? [] : [{ type: 'bars', rows }];
}

function figures(requests: Requests): Block[] {
  const summaries = metricSummaries(requests);
  const rows = METRIC_KEYS.filter((key) => summaries[key].n > 0).map((key) => {
    const { n, p50, p95 } = summaries[key];
    return [
      t(METRIC_NAMES[key].name),
      formatMeasure(p50),
      formatMeasure(p95),
      formatCount(n),
      t(METRIC_NAMES[key].formula),
    ];
  });
  const estimate = estimateFirstToken(requests);
  const note = estimate && {
    type: 'note' as const,
    text: t(
      "An estimate, not a measurement: the model call's first token takes about {ms} (95%: {range}), from how its duration varies with output tokens.",
      {
        ms: formatMs(estimate.ms),
        range: formatRange(...estimate.intervalMs),
      },
    ),
  };
  const head = [t('Figure'), 'P50', 'P95', t('Requests'), t('Interval')];
  return rows.length === 0 ? [] : [{ type: 'table', head, align: 'lrrrl', rows }, ...(note ? [note] : [])];
}

function groups(requests: Requests, scope: Scope, key: string): Block[] {
  const all = groupBy(measurable(requests, scope), key);
  const rows = all.slice(0, MOST_GROUPS).map(({ value, requests: members }) => {
    const { p50, p95 } = summaryAt(members, scope);
    return [value ?? t('(none)'), formatCount(members.length), formatMeasure(p50), formatMeasure(p95)];
  });
  const more = all.length - rows.length;
  return section(t('By {key}', { key }), [
    { type: 'table', head: [key, t('Requests'), 'P50', 'P95'], align: 'lrrr', rows },
    ...(more > 0 ? [{ type: 'note' as const, text: t('Smaller groups not shown: {count}.', { count: more }) }] : []),
  ]);
}

export const distributionTitle = (isLowerBound: boolean): string =>
  isLowerBound ? t('Share of requests by known wait') : t('Share of requests answered within');

/** The share of requests answered within each wait, at a hundred steps. */
export function distribution(name: string, requests: Requests, scope: Scope): Plot['series'][number] {
  const waitsMs = Float64Array.from(measurable(requests, scope), (request) => lowerMs(request.metric(scope))!).sort();
  const stride = Math.ceil(waitsMs.length / 100);
  const ranks = Array.from(waitsMs.keys()).filter((rank) => rank % stride === 0 || rank === waitsMs.length - 1);
  return { name, points: ranks.map((rank) => [waitsMs[rank]!, (rank + 1) / waitsMs.length]) };
}

function plots(requests: Requests, scope: Scope): Plot[] {
  const counted = measurable(requests, scope);
  if (counted.length < MIN_REQUESTS_FOR_TWO_BARS) return [];
  const isLowerBound = counted.some((request) => request.metric(scope).ms === null);
  const name = isLowerBound ? t('Known wait (a lower bound)') : t('Wait');
  const stride = Math.ceil(counted.length / MOST_DOTS);
  const dots = (title: string, x: Plot['x'], read: (request: RequestRecord) => number | null): Plot[] => {
    const shown = counted.filter((request, at) => at % stride === 0 && read(request) !== null);
    const points = shown.map((request) => [read(request)!, lowerMs(request.metric(scope))!] as const);
    const sampled = stride === 1 ? name : t('{name}, one request in {stride}', { name, stride });
    return points.length === 0
      ? []
      : [{ type: 'plot', title, mark: 'dots', x, y: 'ms', series: [{ name: sampled, points }] }];
  };
  return [
    ...dots(t('Over time (UTC)'), 'time', (request) => request.startEpochMs),
    {
      type: 'plot',
      title: distributionTitle(isLowerBound),
      mark: 'line',
      x: 'ms',
      y: 'share',
      series: [distribution(name, counted, scope)],
    },
    ...dots(t('Against input tokens'), 'count', (request) => request.inputTokens),
  ];
}

function waterfalls(set: TraceSet, requests: Requests, chosen: Requests | undefined): Block[] {
  const ranked = slowestFirst(measurable(requests, headlineScope(requests)));
  const shown = chosen?.length
    ? chosen
    : [ranked[0], ranked[ranked.length >> 1]].filter((request) => request !== undefined);
  return [...new Set(shown)].flatMap((request): Block[] => [
    { type: 'subheading', text: requestTitle(request) },
    { type: 'note', text: request.id },
    waterfallOf(set, request),
  ]);
}

/** A report is passed on, so it names a file without the folders, which often hold a user's name. */
export const fileName = (path: string): string => path.split(/[\\/]/).at(-1)!;

export function problemBlocks(problems: TraceSet['problems']): Block[] {
  return section(
    t('Problems with the input'),
    list(
      problems.slice(0, MOST_PROBLEMS).map(({ path, message }) => ({ text: `${fileName(path)}: ${english(message)}` })),
    ),
  );
}

/** `medium` decides how much is shown: a terminal gets its problems on standard error, and only HTML has pictures. */
export function analysisDocument(
  set: TraceSet,
  options: ReportOptions,
  medium: 'text' | 'markdown' | 'html',
): Document {
  const { requests = set.requests, filterText, groupBy: key } = options;
  const scope = headlineScope(requests);
  const { answer, detail } = headline(set, requests);
  const notes = [
    ...detail.map(({ text }) => text),
    ...(filterText ? [t('Where: {filter}', { filter: filterText })] : []),
  ];
  const pictures = (): Block[] => [
    ...section(t('Slowest requests'), [requestTable(slowestFirst(requests).slice(0, SLOWEST_LISTED))]),
    ...section(t('Waterfalls'), waterfalls(set, requests, options.waterfalls)),
  ];
  return [
    { type: 'title', text: answer.text },
    { type: 'note', text: notes.join(' · ') },
    ...bars(requests, scope),
    ...figures(requests),
    ...(key === undefined ? [] : groups(requests, scope, key)),
    ...(medium === 'html' ? plots(requests, scope) : []),
    ...diagnosisBlocks(options.diagnosis ?? diagnose(set, requests)),
    ...(medium === 'html' ? pictures() : []),
    ...(medium === 'text' ? [] : problemBlocks(set.problems)),
  ];
}
