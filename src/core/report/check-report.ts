/** The report on budgets, for people and as the `Check` of `check --json`. */
import type { BudgetResult, Check, CheckResult } from '../check';
import { dayAndTime } from '../diagnosis/cohorts/describe';
import { formatCondition } from '../filter';
import { excerptText } from '../model/excerpt-text';
import { lowerMs } from '../model/measure';
import type { TraceSet } from '../model/trace-set';
import { formatMeasure } from '../text/format';
import { formatCount, formatMs } from '../text/numbers';
import { METRIC_NAMES } from '../text/names';
import { t, translatable } from '../text/translate';
import { renderDocument, toJson, type DocumentFormat, type TextStyle } from '.';
import { problemBlocks } from './analysis-blocks';
import { list, section, type Block, type Document } from './document';
import { inputJson, isoTime } from './json';

const RESULTS: Record<CheckResult, string> = {
  met: translatable('✓ met'),
  broken: translatable('✗ broken'),
  undecided: translatable('? undecided'),
};

const MOST_HOURS = 24;

function nameOf({ metric, percentile, where }: BudgetResult): string {
  const hour = where.find(({ key }) => key === 'time');
  const conditions = where.filter(({ key }) => key !== 'time').map(formatCondition);
  const during = hour ? [t('hour from {time} UTC', { time: dayAndTime(Date.parse(String(hour.value))) })] : [];
  return [`${t(METRIC_NAMES[metric].name)} P${percentile}`, ...conditions, ...during].join(', ');
}

function titleOf({ result, budgets }: Check): string {
  const deciding = budgets.filter((budget) => budget.result === result);
  if (!deciding[0]) return t('Undecided: no budget applies to these requests');
  const args = {
    budget: nameOf(deciding[0]),
    actual: formatMeasure(deciding[0].actual),
    limit: formatMs(deciding[0].limitMs),
  };
  if (result === 'broken') return t('Budget broken: {budget} is {actual}, over {limit}', args);
  if (result === 'undecided') return t('Undecided: {budget} is {actual}, against a limit of {limit}', args);
  return budgets.length === 1
    ? t('Budget met: {budget} is {actual}, within {limit}', args)
    : t('All {count} budgets are met', { count: budgets.length });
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
      formatMeasure(actual),
      formatCount(requests),
      t(RESULTS[result]),
    ]);
  const more = budget.hours.length - rows.length;
  return [
    { type: 'subheading', text: nameOf(budget) },
    { type: 'table', head: [t('Hour (UTC)'), t('Actual'), t('Requests'), t('Result')], align: 'lrrl', rows },
    ...(more > 0 ? [{ type: 'note' as const, text: t('Better hours not shown: {count}.', { count: more }) }] : []),
  ];
}

function notesOf({ budgets }: Check, set: TraceSet, filterText?: string): string[] {
  const failed = budgets.reduce((most, budget) => Math.max(most, budget.failed), 0);
  const hasBadHour = budgets.some(
    ({ result, hours }) => result !== 'broken' && hours.some((hour) => hour.result === 'broken'),
  );
  return [
    set.simulated && t('simulated data'),
    excerptText(set.input.excerpt),
    set.requests.every(({ llm }) => !llm) && t('no model call, so total duration'),
    filterText && t('Where: {filter}', { filter: filterText }),
    failed > 0 && t('failed or gave up before any content: {count}', { count: formatCount(failed) }),
    hasBadHour && t('an hour fails the check only if it is over by more than chance'),
  ].filter((note): note is string => Boolean(note));
}

function checkDocument(check: Check, set: TraceSet, format: DocumentFormat, filterText?: string): Document {
  const { budgets } = check;
  const rows = budgets.map((one) => [
    nameOf(one),
    formatMs(one.limitMs),
    formatMeasure(one.actual),
    formatCount(one.requests),
    t(RESULTS[one.result]),
  ]);
  const notes = notesOf(check, set, filterText);
  const undecided = budgets.flatMap((one) => (one.toDecide ? [{ title: nameOf(one), text: one.toDecide }] : []));
  return [
    { type: 'title', text: titleOf(check) },
    ...(notes.length > 0 ? [{ type: 'note' as const, text: notes.join(' · ') }] : []),
    { type: 'table', head: [t('Budget'), t('Limit'), t('Actual'), t('Requests'), t('Result')], align: 'lrrrl', rows },
    ...section(t('What would decide it'), list(undecided)),
    ...section(t('Hour by hour'), budgets.flatMap(hourBlocks)),
    ...(format === 'text' ? [] : problemBlocks(set.problems)),
  ];
}

/** A public contract: fields are added, never renamed or removed. */
const checkJson = ({ result, budgets }: Check, set: TraceSet, filterText?: string) => ({
  schemaVersion: 1,
  result,
  filter: filterText || undefined,
  budgets: budgets.map(({ hours, ...budget }) => ({
    ...budget,
    hours: hours.map(({ startEpochMs, ...hour }) => ({ startTime: isoTime(startEpochMs), ...hour })),
  })),
  input: inputJson(set),
});

export function renderCheck(
  format: DocumentFormat | 'json',
  check: Check,
  set: TraceSet,
  filterText?: string,
  style?: TextStyle,
): string {
  if (format === 'json') return toJson(checkJson(check, set, filterText));
  return renderDocument(format, checkDocument(check, set, format, filterText), style);
}
