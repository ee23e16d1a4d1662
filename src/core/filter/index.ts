/** Choosing and grouping requests. One filter drives every view and every command. */
import { cached, groupInto } from '../lists';
import type { Condition } from '../model/condition';
import { lowerMs, upperMs } from '../model/measure';
import type { RequestRecord, Requests } from '../model/request';
import { memoized } from '../text/memoized';
import { matchesValue } from '../text/wildcard';
import { message, type Text } from '../text/message';
import { DURATION_FIELDS, NUMBER_FIELDS, TEXT_FIELDS, textOf } from './fields';
import { alternativesOf, type Filter } from './parse';

export { textOf } from './fields';
export { atMilestone, withLaterAnswer } from './milestones';
export { durationMsOf, formatCondition, parseFilter, undecidedText, type Filter } from './parse';

type Test = (request: RequestRecord) => boolean;

/** True only if it holds for every value from `low` to `high`: a bound that leaves it open is no match. */
function certainly(op: Condition['op'], low: number, high: number, limit: number): boolean {
  switch (op) {
    case '=':
      return low === limit && high === limit;
    case '!=':
      return high < limit || low > limit;
    case '<':
      return high < limit;
    case '<=':
      return high <= limit;
    case '>':
      return low > limit;
    case '>=':
      return low >= limit;
  }
}

const OPPOSITES = { '=': '!=', '!=': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

/** By the length of a time as typed: `time = 2026-09-21 14:00` is that whole minute. */
const PRECISIONS_MS: Record<number, number> = { 10: 86_400_000, 16: 60_000, 19: 1000 };

/** A time with no zone is UTC, as every time that the product prints is. */
function numberOf({ key, value }: Condition): number {
  if (typeof value === 'number' || key !== 'time') return Number(value);
  return Date.parse(value.replace(/[ T]([\d:.]+)$/, 'T$1Z'));
}

function testOf(condition: Condition): Test {
  const { key, op, value } = condition;
  const [duration, count, limit] = [DURATION_FIELDS.get(key), NUMBER_FIELDS.get(key), numberOf(condition)];
  if (duration) {
    return (request) => {
      const measure = duration(request);
      return measure.basis !== 'unknown' && certainly(op, lowerMs(measure)!, upperMs(measure) ?? Infinity, limit);
    };
  }
  if (key === 'time' && (op === '=' || op === '!=')) {
    const untilMs = limit + (PRECISIONS_MS[String(value).replace(/Z$/, '').length] ?? 1);
    return ({ startEpochMs: at }) => at !== null && (at >= limit && at < untilMs) === (op === '=');
  }
  if (op === '=' || op === '!=') {
    const matches = memoized((text) => matchesValue(String(value), text));
    if (!count) {
      return (request) => {
        const text = request.unmaskedLabels?.[key] ?? textOf(request, key);
        return (text !== null && matches(text)) === (op === '=');
      };
    }
  }
  return (request) => {
    const number = count ? (count(request) ?? NaN) : Number(textOf(request, key) ?? NaN);
    return certainly(op, number, number, limit);
  };
}

function mentioning(word: string): Test {
  const has = (text: string) => text.toLowerCase().includes(word);
  // Names and labels repeat in request after request.
  const nameHas = memoized(has);
  const labelsHave = new Map<RequestRecord['labels'], boolean>();
  return (request) => {
    if (has(request.id) || nameHas(request.name) || word === request.status) return true;
    const isInLabels = cached(labelsHave, request.unmaskedLabels ?? request.labels, (labels) =>
      Object.values(labels).some(has),
    );
    return isInLabels || request.ledger().some(({ label }) => nameHas(label));
  };
}

export function matching(requests: Requests, conditions: readonly Condition[]): RequestRecord[] {
  const tests = conditions.map(testOf);
  return requests.filter((request) => tests.every((test) => test(request)));
}

function passing(requests: Requests, filter: Filter, testFor: (condition: Condition) => Test): Requests {
  const sides = alternativesOf(filter).map(({ conditions, words }) => [
    ...conditions.map(testFor),
    ...words.map(mentioning),
  ]);
  if (sides[0]!.length === 0) return requests;
  return requests.filter((request) => sides.some((tests) => tests.every((test) => test(request))));
}

export const applyFilter = (requests: Requests, filter: Filter): Requests => passing(requests, filter, testOf);

/** A model request may pass a condition on a duration unless it certainly fails it. */
function lenientTestOf(condition: Condition): Test {
  const passes = testOf(condition);
  if (!DURATION_FIELDS.has(condition.key) || Number.isNaN(numberOf(condition))) return passes;
  const fails = testOf({ ...condition, op: OPPOSITES[condition.op] });
  return (request) => (request.llm ? !fails(request) : passes(request));
}

/** How many requests besides the filter's `matches` might pass it, had their durations been recorded exactly. */
export function undecidedCount(requests: Requests, filter: Filter, matches: Requests): number {
  const keys = alternativesOf(filter).flatMap(({ conditions }) => conditions.map(({ key }) => key));
  if (!keys.some((key) => DURATION_FIELDS.has(key))) return 0;
  return passing(requests, filter, lenientTestOf).length - matches.length;
}

/** Counts that make groups, which read best in their own order. */
export const COUNT_KEYS: readonly string[] = ['turn', 'rounds'];

/** The largest group first, or by number for a count. Requests that lack the key are the group `null`. */
export function groupBy(requests: Requests, key: string): { value: string | null; requests: RequestRecord[] }[] {
  const groups = groupInto(requests, (request) => textOf(request, key));
  const all = Array.from(groups, ([value, members]) => ({ value, requests: members }));
  if (COUNT_KEYS.includes(key) && all.every(({ value }) => !Number.isNaN(Number(value))))
    return all.sort((a, b) => Number(a.value ?? Infinity) - Number(b.value ?? Infinity));
  return all.sort((a, b) => b.requests.length - a.requests.length || (String(a.value) < String(b.value) ? -1 : 1));
}

export interface FilterKey {
  readonly key: string;
  readonly type: 'label' | 'text' | 'duration' | 'number';
  /** The most common first. */
  readonly values: readonly string[];
}

const VALUES_OFFERED = 50;
/** Their values hardly repeat, so none is offered. */
const UNIQUE_FIELDS = ['id', 'traceId', 'session'];

export function labelKeys(requests: Requests): string[] {
  const keys = new Set<string>();
  for (const labels of new Set(requests.map((request) => request.labels))) for (const key in labels) keys.add(key);
  return [...keys].sort();
}

/** Every key that a filter may use on these requests, for completion. */
export function filterKeys(requests: Requests): FilterKey[] {
  const valuesOf = (key: string) =>
    groupBy(requests, key)
      .flatMap(({ value }) => value ?? [])
      .slice(0, VALUES_OFFERED);
  const isKnown = (key: string) => requests.some((request) => DURATION_FIELDS.get(key)!(request).basis !== 'unknown');
  return [
    ...labelKeys(requests).map((key): FilterKey => ({ key, type: 'label', values: valuesOf(key) })),
    ...[...DURATION_FIELDS.keys()].filter(isKnown).map((key): FilterKey => ({ key, type: 'duration', values: [] })),
    ...[...NUMBER_FIELDS.keys()].map((key): FilterKey => ({ key, type: 'number', values: [] })),
    ...[...TEXT_FIELDS.keys()]
      .filter((key) => !NUMBER_FIELDS.has(key))
      .map((key): FilterKey => ({
        key,
        type: 'text',
        values: UNIQUE_FIELDS.includes(key) ? [] : valuesOf(key),
      })),
  ];
}

/** Says why a key names nothing in these requests, or returns null if it does. */
export function unknownKeyMessage(requests: Requests, key: string): Text | null {
  const isField = DURATION_FIELDS.has(key) || NUMBER_FIELDS.has(key) || TEXT_FIELDS.has(key);
  if (isField || requests.some((request) => Object.hasOwn(request.labels, key))) return null;
  return message('No request has the label "{key}". These have: {keys}.', {
    key,
    keys: labelKeys(requests).join(', '),
  });
}

/** What is wrong with a filter for these requests: its syntax, a key that none has, or a value that is no number. */
export function filterProblem(requests: Requests, filter: Filter): Text | null {
  if (filter.error !== null) return filter.error;
  for (const condition of alternativesOf(filter).flatMap(({ conditions }) => conditions)) {
    const { key, op, value } = condition;
    const needsNumber = DURATION_FIELDS.has(key) || NUMBER_FIELDS.has(key) || (op !== '=' && op !== '!=');
    const problem = unknownKeyMessage(requests, key);
    if (problem !== null) return problem;
    if (!needsNumber || !Number.isNaN(numberOf(condition))) continue;
    return key === 'time'
      ? message('"{value}" is not a time such as 2026-09-21T14:00.', { value })
      : message('"{key}" is compared with a number, such as 800 or 1.5s, not with "{value}".', { key, value });
  }
  return null;
}
