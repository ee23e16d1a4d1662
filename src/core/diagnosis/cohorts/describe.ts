/** A cohort in words. */
import type { Condition } from '../../model/condition';
import { message, type Text } from '../../text/message';
import { phrase, type Phrase } from '../../text/phrase';
import type { Sample } from '../sample';
import type { Cohort, Window } from './search';

/** `10:42:07`, in UTC so that the same input gives the same text everywhere. */
export const clockTime = (epochMs: number): string => new Date(epochMs).toISOString().slice(11, 19);

/** `2026-01-12 10:42`. */
export const dayAndTime = (epochMs: number): string => new Date(epochMs).toISOString().slice(0, 16).replace('T', ' ');

export const conditionsText = (where: readonly Condition[]): string =>
  where.map(({ key, op, value }) => `${key} ${op} ${value}`).join(', ');

export const labelConditions = (cohort: Cohort): Condition[] => cohort.where.filter(({ key }) => key !== 'time');

/** A window is a burst where its requests came at this many times the set's mean rate. */
const BURST_RATE = 3;

function isBurst({ requests }: Pick<Sample, 'requests'>, count: number, { fromEpochMs, toEpochMs }: Window): boolean {
  const allMs = (requests.at(-1)!.startEpochMs ?? toEpochMs) - (requests[0]!.startEpochMs ?? fromEpochMs);
  return (toEpochMs - fromEpochMs) * BURST_RATE * requests.length < allMs * count;
}

export function episodeSentence(sample: Pick<Sample, 'requests'>, { count, window }: Cohort): Phrase | null {
  if (!window) return null;
  const args = { count, spanMs: window.toEpochMs - window.fromEpochMs, from: dayAndTime(window.fromEpochMs) };
  if (window.isOngoing && !isBurst(sample, count, window))
    return phrase('cohort.ongoing', 'It began at {from} UTC, and goes on: {count} requests so far.', args);
  return isBurst(sample, count, window)
    ? phrase('cohort.burst', 'This is one burst: {count} requests arrived within {spanMs}, at {from} UTC.', args)
    : phrase('cohort.period', 'This is one episode: {count} requests over {spanMs}, from {from} UTC.', args);
}

/** A hypothesis's title with the cohort that it is confined to. */
export function titleWithin(title: Text, sample: Pick<Sample, 'requests'>, cohort: Cohort | null): Text {
  if (!cohort) return title;
  const { window, count } = cohort;
  const labels = conditionsText(labelConditions(cohort));
  if (labels || !window) return message('{title}, where {cohort}', { title, cohort: labels });
  const [from, to] = [clockTime(window.fromEpochMs), clockTime(window.toEpochMs)];
  if (isBurst(sample, count, window)) return message('{title}, in one burst at {from} UTC', { title, from });
  return window.isOngoing
    ? message('{title}, since {from} UTC', { title, from })
    : message('{title}, from {from} to {to} UTC', { title, from, to });
}
