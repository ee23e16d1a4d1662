/** An excerpt as people write it, and as every result names it. */
import type { Excerpt } from '../model/excerpt';
import { phrase, type Phrase } from './phrase';
import { joined, message, UserError, type Text } from './message';

const UNIT_MS = { s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
const AGO = /^(\d{1,4}(?:\.\d+)?) ?(s|m|min|h|d)$/;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

/** The ms in a text such as `15s` or `2h`. */
export function parseLength(text: string): number | undefined {
  const [, amount, unit] = AGO.exec(text) ?? [];
  return unit ? Math.round(Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS]) : undefined;
}

/** An ISO time, in UTC unless it names a zone, or a while ago, such as `2h`. */
export function parseMoment(text: string, nowEpochMs: number): number {
  const agoMs = parseLength(text);
  if (agoMs !== undefined) return nowEpochMs - agoMs;
  const [, day = '', time = '00:00', zone = 'Z'] = ISO_TIME.exec(text) ?? [];
  const epochMs = day ? Date.parse(`${day}T${time}${zone}`) : NaN;
  // `Date` takes 31 February for a day in March.
  if (!Number.isNaN(epochMs) && new Date(day).toISOString().startsWith(day)) return epochMs;
  throw new UserError(message('Give a time such as 2026-09-21T14:00 (UTC), or a while ago, such as 2h.'));
}

/** `10%` or `0.1`. */
export function parseShare(text: string): number {
  const [, number, percent] = /^(\d*\.?\d+) ?(%)?$/.exec(text) ?? [];
  const share = Number(percent ? `${number}e-2` : number);
  if (share > 0 && share <= 1) return share;
  throw new UserError(message('Give a share above 0 and up to 100%, such as 10% or 0.1.'));
}

export function excerptOf(written: { since?: number; until?: number; sample?: number }): Excerpt {
  const { since, until, sample } = written;
  if (since !== undefined && until !== undefined && since >= until) {
    throw new UserError(message('The start of the time range must come before its end.'));
  }
  return { sinceEpochMs: since, untilEpochMs: until, sample: sample === 1 ? undefined : sample };
}

export const momentText = (epochMs: number): string => new Date(epochMs).toISOString().replace(/(:00)?\.000Z$|Z$/, '');

export const shareText = (share: number): string => `${Number((share * 100).toPrecision(6))}%`;

/** Empty where everything was read. */
export function excerptNotes({ sample, sinceEpochMs, untilEpochMs }: Excerpt): Phrase[] {
  const notes: Phrase[] = [];
  if (sample !== undefined)
    notes.push(phrase('excerpt.sample', 'a sample of {share} of the traces', { share: shareText(sample) }));
  if (sinceEpochMs !== undefined)
    notes.push(phrase('excerpt.since', 'traces from {time} UTC', { time: momentText(sinceEpochMs) }));
  if (untilEpochMs !== undefined)
    notes.push(phrase('excerpt.until', 'traces before {time} UTC', { time: momentText(untilEpochMs) }));
  return notes;
}

export const excerptWords = (excerpt: Excerpt): Text => joined(excerptNotes(excerpt), ' · ');

/** Each field is absent unless it was asked for. */
export function excerptJson({ sample, sinceEpochMs, untilEpochMs }: Excerpt) {
  const iso = (epochMs?: number) => (epochMs === undefined ? undefined : new Date(epochMs).toISOString());
  return { sample, since: iso(sinceEpochMs), until: iso(untilEpochMs) };
}
