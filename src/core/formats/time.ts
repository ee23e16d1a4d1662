/** Times as formats write them, turned into nanoseconds without losing a digit. */
import { asNumber } from './json/values';

export const NS = { nanos: 1, micros: 1e3, millis: 1e6, seconds: 1e9 } as const;

/** No date in any unit is this large. */
const MAX_TIME = 1e24;
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(?::\d\d)?)(?:[.,](\d+))? ?(?:Z|UTC|([+-]\d\d)(?::?(\d\d))?)?$/i;

/** A number of some unit, which may be written as a string. */
export function toNanos(value: unknown, unitNs: number): bigint | undefined {
  if (typeof value === 'string' && /^-?\d{1,24}$/.test(value)) return BigInt(value) * BigInt(unitNs);
  const number = asNumber(value);
  if (number === undefined || Math.abs(number) >= MAX_TIME) return undefined;
  const whole = Math.floor(number);
  const wholeNs = BigInt(whole) * BigInt(unitNs);
  return whole === number ? wholeNs : wholeNs + BigInt(Math.round((number - whole) * unitNs));
}

/** ISO 8601 with any number of fraction digits. With no zone it is UTC, never this machine's zone. */
export function isoToNanos(value: unknown): bigint | undefined {
  const match = typeof value === 'string' ? ISO_TIME.exec(value.trim()) : null;
  if (!match) return undefined;
  const [, date, clock, fraction = '', zoneHours = '+00', zoneMinutes = '00'] = match;
  const wholeMs = Date.parse(`${date}T${clock}${zoneHours}:${zoneMinutes}`);
  if (Number.isNaN(wholeMs)) return undefined;
  return BigInt(wholeMs) * 1_000_000n + BigInt(fraction.slice(0, 9).padEnd(9, '0'));
}

/** With its microseconds, which `Date.parse` drops. */
export function isoToEpochMs(text: string | undefined): number | undefined {
  const epochNs = isoToNanos(text);
  return epochNs === undefined ? undefined : Number(epochNs / 1_000_000n) + Number(epochNs % 1_000_000n) / NS.millis;
}

/** The unit of a number since the epoch, which its size shows: the one that puts it between 1973 and 5138. */
export const epochUnitOf = (size: number | bigint): number =>
  size < 1e11 ? NS.seconds : size < 1e14 ? NS.millis : size < 1e17 ? NS.micros : NS.nanos;

/** ISO text, or a number since the epoch. */
export function momentToNanos(value: unknown): bigint | undefined {
  const size = toNanos(value, NS.nanos);
  return size === undefined ? isoToNanos(value) : toNanos(value, epochUnitOf(size));
}

export const addNanos = (start: bigint | undefined, length: bigint | undefined): bigint | undefined =>
  start === undefined || length === undefined ? undefined : start + length;
