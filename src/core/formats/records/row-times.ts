/** The times of a flat row. What the row leaves open is said, never guessed silently. */
import { asNumber, asText } from '../json/values';
import { addNanos, epochUnitOf, isoToNanos, NS, toNanos } from '../time';
import type { Row } from './row-spellings';
import type { RecordWriter } from './writer';

/** In 1973, as seconds. A smaller number counts from some other moment, so its size does not show its unit. */
const LEAST_EPOCH = 1e8;
const NAMES_ZONE = /(Z|UTC|:\d\d(\.\d+)? ?[+-]\d\d(:?\d\d)?)$/i;

function unitBySize(value: unknown): number | undefined {
  const number = asNumber(value);
  return number !== undefined && number >= LEAST_EPOCH ? epochUnitOf(number) : undefined;
}

/** ISO text, a number, or the JavaScript SDK's pair of seconds and nanoseconds. */
export function timeToNanos(value: unknown, unitNs: number | undefined): bigint | undefined {
  if (Array.isArray(value)) return addNanos(toNanos(value[0], NS.seconds), toNanos(value[1], NS.nanos));
  const unit = unitNs ?? unitBySize(value);
  return (unit === undefined ? undefined : toNanos(value, unit)) ?? isoToNanos(value);
}

function readDurationNs(row: Row, out: RecordWriter, knownUnitNs: number | undefined): bigint | undefined {
  const duration = row.get('duration');
  const unitNs = row.unitNs('duration') ?? knownUnitNs;
  if (unitNs !== undefined || Array.isArray(duration)) return timeToNanos(duration, unitNs);
  if (asNumber(duration) === undefined) return undefined;
  out.note('durationUnit');
  return toNanos(duration, row.unitNs('start') ?? unitBySize(row.get('start')) ?? NS.millis);
}

/** Nothing, and a problem, for a start that cannot be read. `durationUnitNs` is for a format that is known to have one. */
export function readTimes(row: Row, out: RecordWriter, durationUnitNs?: number) {
  const start = row.get('start');
  const startNs = timeToNanos(start, row.unitNs('start'));
  if (startNs === undefined) return out.note(start === undefined ? 'incomplete' : 'timeUnit');
  if (isoToNanos(start) !== undefined && !NAMES_ZONE.test(asText(start).trim())) out.note('noZone');
  const endNs = timeToNanos(row.get('end'), row.unitNs('end'));
  return { startNs, endNs: endNs ?? addNanos(startNs, readDurationNs(row, out, durationUnitNs)) };
}
