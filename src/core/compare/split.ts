/** Makes two sides of one set. */
import { dayAndTime } from '../diagnosis/cohorts/describe';
import { groupBy, matching, unknownKeyMessage } from '../filter';
import type { TraceSet } from '../requests/trace-set';
import { message, UserError } from '../text/message';
import { isSameValue } from '../text/stand-in';
import { bySide, type BySide, type Side } from './types';

/** The set cannot be split as asked. The message says why. */
export class SplitError extends UserError {}

const VALUES_LISTED = 10;

/** A label's values in order of first appearance. Requests with no model call count only where there are no others. */
export function valuesInOrder({ requests }: TraceSet, key: string): string[] {
  const turns = requests.filter((request) => request.llm);
  const groups = groupBy(turns.length > 0 ? turns : requests, key);
  return groups.sort((a, b) => a.requests[0]!.index - b.requests[0]!.index).flatMap(({ value }) => value ?? []);
}

/** Values that are not named are chosen by when they first appear: the last two, the earlier as "before". */
export function splitBy(set: TraceSet, key: string, written: Partial<BySide<string>> = {}): BySide<Side> {
  const problem = unknownKeyMessage(set.requests, key);
  if (problem !== null) throw new SplitError(problem);
  const values = valuesInOrder(set, key);
  const named = bySide((side) => values.find((value) => isSameValue(value, written[side] ?? '')) ?? written[side]);
  const known = values.slice(0, VALUES_LISTED).join(', ');
  const unknown = [named.before, named.after].find((value) => value !== undefined && !values.includes(value));
  if (unknown !== undefined) {
    throw new SplitError(
      message('No request has {key} = {value}. Its values are: {known}.', { key, value: unknown, known }),
    );
  }
  const after = named.after ?? values.findLast((value) => value !== named.before);
  const before = named.before ?? values[values.indexOf(after!) - 1] ?? values.find((value) => value !== after);
  if (before === undefined || after === undefined || before === after) {
    throw new SplitError(message('Two different values of {key} are needed. Its values are: {known}.', { key, known }));
  }
  return sidesWith(set, key, { before, after });
}

/** The requests with each of two values. Either side may be empty. */
export function sidesWith(set: TraceSet, key: string, written: BySide<string>): BySide<Side> {
  const groups = groupBy(set.requests, key);
  const own = bySide((side) => groups.find(({ value }) => value !== null && isSameValue(value, written[side])));
  const leftOutValues = valuesInOrder(set, key).filter(
    (value) => value !== own.before?.value && value !== own.after?.value,
  );
  return bySide((side) => ({
    name: `${key} = ${own[side]?.value ?? written[side]}`,
    set,
    requests: own[side]?.requests ?? [],
    leftOutValues,
  }));
}

/** Until and from a moment, which is ISO 8601, in UTC unless it names a zone. Either side may be empty. */
export function sidesAround(set: TraceSet, time: string): BySide<Side> {
  const value = time.trim().replace(' ', 'T');
  const names = { before: message('until {time}', { time }), after: message('from {time}', { time }) };
  return bySide((side) => ({
    name: names[side],
    set,
    requests: matching(set.requests, [{ key: 'time', op: side === 'before' ? '<' : '>=', value }]),
  }));
}

export function splitAt(set: TraceSet, time: string): BySide<Side> {
  const sides = sidesAround(set, time);
  if (sides.before.requests.length === 0 || sides.after.requests.length === 0) {
    const times = set.requests.flatMap(({ startEpochMs }) => startEpochMs ?? []);
    if (times.length === 0) throw new SplitError(message('These requests have no start times.'));
    const [from, to] = [times[0]!, times.at(-1)!].map((epochMs) => dayAndTime(epochMs).replace(' ', 'T'));
    throw new SplitError(
      message('"{time}" is not a time between {from} and {to} UTC.', { time, from: from!, to: to! }),
    );
  }
  return sides;
}
