/** The report on a set: the answer, the bars, the steps, the figures, the five lists. */
import { extent } from 'd3-array';
import { measureText } from '../text/format';
import { joined, message, translatable, type Text } from '../text/message';
import { neverAnswered } from '../model/load-test';
import { lowerMs } from '../model/measure';
import { diagnose, estimateFirstToken } from '../diagnosis';
import { groupBy, withLaterAnswer } from '../filter';
import { METRIC_KEYS, type Milestone, type RequestRecord, type Requests, type Scope } from '../model/request';
import { headlineScope, measurable } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { formatCount, formatMs, formatRange } from '../text/numbers';
import { METRIC_NAMES } from '../text/names';
import { linearAxis, timeAxis, dotCells, type Range } from '../views/axes';
import type { SeriesLine } from '../views/series';
import { answerOf, type Answer } from '../views/answer';
import { distribution, distributionTitle } from '../views/distribution';
import { problemText } from '../views/problems';
import { slowestFirst } from '../views/slowest';
import { sliceCode } from '../views/slices';
import { stepList, stepNote } from '../views/steps';
import { sweepsOf } from '../views/sweep';
import { Recording } from '../what-if';
import { briefDiagnosisBlocks, diagnosisBlocks } from './diagnosis-blocks';
import { list, section, type Block, type Document, type Plot, dotted, whereText, note } from './document';
import { metricSummaries, summaryAt, type ReportOptions } from './json';
import { rankingBlocks } from './ranking';
import { requestTable, requestTitle, waterfallOf } from './request-blocks';
import { seriesBlocks, seriesLines } from './series';
import { sweepBlocks } from './sweep';
import { present } from '../lists';

/** Fewer dots show no shape, and the table of the slowest lists them all. */
const MIN_REQUESTS_FOR_PLOTS = 10;
// A report is read from top to bottom, so its lists are kept to about a screen.
const MOST_GROUPS = 30;
const MOST_PROBLEMS = 20;
const SLOWEST_LISTED = 10;
const BRIEF_STEPS = 6;

const OTHER_MILESTONE: Record<Milestone, string> = {
  'final-answer': translatable('What follows is about the first content. For the rest, use --milestone final-answer.'),
  'first-content': translatable(
    'What follows is about the final answer. For the first content, leave --milestone out.',
  ),
};

function figures(set: TraceSet, requests: Requests): Block[] {
  const summaries = metricSummaries(set, requests);
  const addsFinalAnswer = set.milestone === 'first-content' && withLaterAnswer(set, requests).length > 0;
  const rows = METRIC_KEYS.filter((key) => summaries[key].n > 0 && (key !== 'finalAnswer' || addsFinalAnswer)).map(
    (key) => {
      const { n, p50, p95 } = summaries[key];
      return [
        message(METRIC_NAMES[key].name),
        measureText(p50),
        measureText(p95),
        formatCount(n),
        message(METRIC_NAMES[key].formula),
      ];
    },
  );
  const estimate = estimateFirstToken(requests);
  const estimated =
    estimate &&
    message(
      "An estimate, not a measurement: the model call's first token takes about {ms} (95%: {range}), from how its duration varies with output tokens.",
      { ms: estimate.ms, range: formatRange(...estimate.intervalMs) },
    );
  const head = [message('Figure'), 'P50', 'P95', message('Requests'), message('Interval')];
  return rows.length === 0 ? [] : [{ type: 'table', head, align: 'lrrrl', rows }, ...note(estimated)];
}

function groups(requests: Requests, scope: Scope, key: string): Block[] {
  const all = groupBy(measurable(requests, scope), key);
  const rows = all.slice(0, MOST_GROUPS).map(({ value, requests: members }) => {
    const { p50, p95 } = summaryAt(members, scope);
    return [value ?? message('(none)'), formatCount(members.length), measureText(p50), measureText(p95)];
  });
  const more = all.length - rows.length;
  return section(message('By {key}', { key }), [
    { type: 'table', head: [key, message('Requests'), 'P50', 'P95'], align: 'lrrr', rows },
    ...note(more > 0 && message('Further groups not shown: {count}.', { count: more })),
  ]);
}

function plots(requests: Requests, scope: Scope, linesFor: (axis: Range) => SeriesLine[]): Plot[] {
  const counted = measurable(requests, scope).filter((request) => !neverAnswered(request));
  if (counted.length < MIN_REQUESTS_FOR_PLOTS) return [];
  const isLowerBound = counted.some((request) => request.metric(scope).ms === null);
  const name = isLowerBound ? message('Known wait (a lower bound)') : message('Wait');
  const dots = (title: Text, x: Plot['x'], read: (request: RequestRecord) => number | null): Plot[] => {
    const shown = counted.filter((request) => read(request) !== null);
    if (shown.length === 0) return [];
    const xs = shown.map((request) => read(request)!);
    const ys = shown.map((request) => lowerMs(request.metric(scope))!);
    const cells = dotCells(xs, ys, x === 'time' ? timeAxis(xs) : linearAxis(xs), linearAxis(ys));
    const points = cells.map(([point]) => [xs[point!]!, ys[point!]!] as const);
    const below = x === 'time' ? linesFor(extent(points, ([epochMs]) => epochMs) as Range) : [];
    return [{ type: 'plot', title, mark: 'dots', x, y: 'ms', series: [{ name, points }], below }];
  };
  return [
    ...dots(message('Over time (UTC)'), 'time', (request) => request.startEpochMs),
    {
      type: 'plot',
      title: distributionTitle(isLowerBound),
      mark: 'line',
      x: 'ms',
      y: 'share',
      series: [{ name, points: distribution(counted, scope) }],
    },
    ...dots(message('Against input tokens'), 'count', (request) => request.inputTokens),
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

export function problemBlocks(problems: TraceSet['problems']): Block[] {
  return section(
    message('Problems with the input'),
    list(problems.slice(0, MOST_PROBLEMS).map((problem) => ({ text: problemText(problem) }))),
  );
}

function stepBlocks({ steps }: Answer, total: number, most?: number): Block[] {
  const { listed, rest } = stepList(steps, most);
  const rows = listed.map((step) => [
    joined([sliceCode(step.slices), step.name]),
    measureText(step.time.p50),
    measureText(step.time.p95),
    formatMs(step.savedMsIfFree),
    stepNote(step, total) ?? '',
  ]);
  const head = [message('Step'), message('Typical'), 'P95', message('Saved if it took no time'), ''];
  if (rows.length === 0) return [];
  return [{ type: 'table', head, align: 'lrrrl', rows }, ...note(rest)];
}

/** `medium` decides how much is shown: a terminal gets its problems on standard error, and only HTML has pictures. */
export function analysisDocument(
  set: TraceSet,
  options: ReportOptions,
  medium: 'text' | 'markdown' | 'html',
): Document {
  const { requests = set.requests, filterText, groupBy: key } = options;
  const isBrief = options.isBrief === true && medium !== 'html';
  const diagnosis = options.diagnosis ?? diagnose(set, requests);
  const recording = new Recording(set, requests);
  const { scope, counted } = recording;
  const answer = answerOf(set, requests, diagnosis, recording);
  const { title, why, toTry, detail, bars, otherMilestone } = answer;
  const hint = otherMilestone && OTHER_MILESTONE[otherMilestone];
  const pictures = (): Block[] => [
    ...section(message('Slowest requests'), [requestTable(slowestFirst(requests).slice(0, SLOWEST_LISTED), scope)]),
    ...section(message('Waterfalls'), waterfalls(set, requests, options.waterfalls)),
  ];
  return [
    { type: 'title', text: title },
    ...present([why, toTry]).map((text): Block => ({ type: 'paragraph', text })),
    { type: 'note', text: dotted([...detail, whereText(filterText)]) },
    ...note(hint && options.isBrief !== undefined ? message(hint) : null),
    ...sweepsOf(requests, set.config).flatMap((sweep, _, all) => sweepBlocks(sweep, all.length > 1)),
    ...(bars.length > 0 ? [{ type: 'bars' as const, rows: bars, isBrief }] : []),
    ...stepBlocks(answer, counted.length, isBrief ? BRIEF_STEPS : undefined),
    ...(isBrief ? [] : figures(set, requests)),
    ...(key === undefined ? [] : [...groups(requests, scope, key), ...rankingBlocks(requests, key)]),
    ...(medium === 'html' ? plots(requests, scope, (axis) => seriesLines(set, requests, diagnosis, axis)) : []),
    ...(isBrief ? [] : seriesBlocks(set, requests, diagnosis)),
    ...(isBrief ? briefDiagnosisBlocks(diagnosis) : diagnosisBlocks(diagnosis)),
    ...(medium === 'html' ? pictures() : []),
    ...(medium === 'text' ? [] : problemBlocks(set.problems)),
  ];
}
