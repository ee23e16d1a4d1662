/** The report on budgets, for people and as the `Check` of `check --json`. */
import { renderDocument, toJson, type DocumentFormat, type Style } from '.';
import type { BudgetResult, Check, CheckResult } from '../budgets';
import { dayAndTime } from '../diagnosis/cohorts/describe';
import { formatCondition } from '../filter';
import { present } from '../lists';
import { lowerMs } from '../model/measure';
import type { FirstTokenScope } from '../model/request';
import { isFirstToken } from '../model/scopes';
import type { TraceSet } from '../requests/trace-set';
import { PERCENTILE_CONFIDENCE } from '../stats/summary';
import { isWeighted } from '../stats/weights';
import { excerptNotes } from '../text/excerpt';
import { measureText } from '../text/format';
import { english, joined, listed, message, translatable, type Text } from '../text/message';
import { METRIC_NAMES } from '../text/names';
import { formatCount, formatMs, formatRange } from '../text/numbers';
import { milestoneNotes } from '../views/milestones';
import { fileName } from '../views/problems';
import { sweepsAgainst, type Sweep } from '../views/sweep';
import { problemBlocks } from './analysis-blocks';
import { dotted, list, note, section, whereText, type Block, type Document } from './document';
import { inputJson, isoTime } from './json';
import { sweepBlocks, sweepJson } from './sweep';

const RESULTS: Record<CheckResult, string> = {
  met: translatable('✓ met'),
  broken: translatable('✗ broken'),
  undecided: translatable('? undecided'),
};

/** A day. */
const MOST_HOURS = 24;

function nameOf({ metric, percentile, where }: BudgetResult): Text {
  const hour = where.find(({ key }) => key === 'time');
  const conditions = where.filter(({ key }) => key !== 'time').map(formatCondition);
  const during = hour ? [message('hour from {time} UTC', { time: dayAndTime(Date.parse(String(hour.value))) })] : [];
  return joined([joined([message(METRIC_NAMES[metric].name), `P${percentile}`]), ...conditions, ...during], ', ');
}

export const unreadFilesText = (paths: readonly string[]): Text =>
  message('Undecided: traces may be missing, since {files} could not be read whole', {
    files: listed(paths.map(fileName)),
  });

function titleOf({ result, budgets, unreadFiles }: Check): Text {
  const deciding = budgets.filter((budget) => budget.result === result);
  if (!deciding[0] && unreadFiles.length > 0) return unreadFilesText(unreadFiles);
  if (!deciding[0]) return message('Undecided: no budget applies to these requests');
  const args = {
    budget: nameOf(deciding[0]),
    actual: measureText(deciding[0].actual),
    limit: formatMs(deciding[0].limitMs),
  };
  if (result === 'broken') return message('Budget broken: {budget} is {actual}, over {limit}', args);
  if (result === 'undecided') return message('Undecided: {budget} is {actual}, against a limit of {limit}', args);
  return budgets.length === 1
    ? message('Budget met: {budget} is {actual}, within {limit}', args)
    : message('All {count} budgets are met', { count: budgets.length });
}

/** A percentile with fewer requests beyond it is shaky. */
const FEW_BEYOND = 10;

function intervalNote(budget: BudgetResult): Text[] {
  const {
    intervalMs: [lowMs, highMs],
    requests,
    percentile,
    limitMs,
    actual,
  } = budget;
  const isShaky = (requests * (100 - percentile)) / 100 < FEW_BEYOND;
  const couldFlip = actual.ms !== null && lowMs !== null && lowMs <= limitMs && (highMs ?? Infinity) > limitMs;
  if (requests === 0 || !(isShaky || couldFlip)) return [];
  const args = { budget: nameOf(budget), count: requests, confidence: PERCENTILE_CONFIDENCE };
  if (lowMs === null) return [message('{budget} rests on too few requests for an interval.', args)];
  const range = highMs === null ? message('{range} or more', { range: formatMs(lowMs) }) : formatRange(lowMs, highMs);
  return [
    message('{budget} rests on {count} requests. For such traffic it is {range} ({confidence}%).', { ...args, range }),
  ];
}

/** Of many hours, the worst, in time order. */
function hourBlocks(budget: BudgetResult): Block[] {
  if (budget.hours.length < 2) return [];
  const worst = new Set(
    budget.hours.toSorted((a, b) => (lowerMs(b.actual) ?? 0) - (lowerMs(a.actual) ?? 0)).slice(0, MOST_HOURS),
  );
  const rows = budget.hours
    .filter((hour) => worst.has(hour))
    .map(({ startEpochMs, actual, requests, result }) => [
      dayAndTime(startEpochMs),
      measureText(actual),
      formatCount(requests),
      message(RESULTS[result]),
    ]);
  const more = budget.hours.length - rows.length;
  return [
    { type: 'subheading', text: nameOf(budget) },
    {
      type: 'table',
      head: [message('Hour (UTC)'), message('Actual'), message('Requests'), message('Result')],
      align: 'lrrl',
      rows,
    },
    ...note(more > 0 && message('Better hours not shown: {count}.', { count: more })),
  ];
}

function notesOf({ budgets }: Check, set: TraceSet, filterText?: string): Text[] {
  const failed = budgets.reduce((most, budget) => Math.max(most, budget.failed), 0);
  const hasBadHour = budgets.some(
    ({ result, hours }) => result !== 'broken' && hours.some((hour) => hour.result === 'broken'),
  );
  return present([
    set.simulated && message('simulated data'),
    ...milestoneNotes(set),
    ...excerptNotes(set.input.excerpt),
    set.requests.some(({ isVoice }) => isVoice) && message('for voice, the first content is the first audio'),
    set.requests.every(({ llm }) => !llm) && message('no model call, so total duration'),
    isWeighted(set.requests) && message('weighted as the sampler recorded'),
    whereText(filterText),
    failed > 0 && message('failed or gave up before any content: {count}', { count: formatCount(failed) }),
    hasBadHour && message('an hour fails the check only if it is over by more than chance'),
  ]);
}

function checkDocument(
  check: Check,
  set: TraceSet,
  format: DocumentFormat,
  sweeps: readonly Sweep[],
  filterText?: string,
): Document {
  const { budgets } = check;
  const rows = budgets.map((one) => [
    nameOf(one),
    formatMs(one.limitMs),
    measureText(one.actual),
    formatCount(one.requests),
    message(RESULTS[one.result]),
  ]);
  const notes = notesOf(check, set, filterText);
  const undecided = budgets.flatMap((one) => (one.toDecide ? [{ title: nameOf(one), text: one.toDecide }] : []));
  return [
    { type: 'title', text: titleOf(check) },
    ...note(notes.length > 0 && dotted(notes)),
    {
      type: 'table',
      head: [message('Budget'), message('Limit'), message('Actual'), message('Requests'), message('Result')],
      align: 'lrrrl',
      rows,
    },
    ...list(budgets.flatMap(intervalNote).map((text) => ({ text }))),
    ...section(message('What would decide it'), list(undecided)),
    ...sweeps.flatMap((sweep) => sweepBlocks(sweep, true)),
    ...section(message('Hour by hour'), budgets.flatMap(hourBlocks)),
    ...(format === 'text' ? [] : problemBlocks(set.problems)),
  ];
}

/** A public contract: fields are added, never renamed or removed. */
const checkJson = ({ result, budgets, unreadFiles }: Check, set: TraceSet, filterText?: string) => ({
  schemaVersion: 1,
  milestone: set.milestone,
  result,
  unreadFiles: unreadFiles.map(fileName),
  isWeighted: isWeighted(set.requests),
  filter: filterText || undefined,
  budgets: budgets.map(({ hours, ...budget }) => ({
    ...budget,
    toDecide: budget.toDecide && english(budget.toDecide),
    hours: hours.map(({ startEpochMs, ...hour }) => ({ startTime: isoTime(startEpochMs), ...hour })),
  })),
  input: inputJson(set),
});

export function renderCheck(
  format: DocumentFormat | 'json',
  check: Check,
  set: TraceSet,
  filterText?: string,
  style?: Style,
  requests = set.requests,
): string {
  const limit = check.budgets.find(({ metric, where }) => isFirstToken(metric) && where.length === 0);
  const sweeps = limit
    ? sweepsAgainst(requests, {
        metric: limit.metric as FirstTokenScope,
        percentile: limit.percentile,
        limitMs: limit.limitMs,
        isGuideline: false,
      })
    : [];
  if (format === 'json') return toJson({ ...checkJson(check, set, filterText), sweeps: sweeps.map(sweepJson) });
  return renderDocument(format, checkDocument(check, set, format, sweeps, filterText), style);
}
