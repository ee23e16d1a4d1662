/** Gives each stored series its meaning, and makes its name and labels safe to print. */
import type { Config } from '../config/schema';
import { groupInto } from '../lists';
import type { Points, Series, SeriesUnit, Use } from '../model/series';
import { safeName } from '../privacy';
import type { StoredSeries } from '../store/types';
import { KNOWN_METRICS } from './known-metrics';
import { lookUp, plainName } from './look-up';
import { levels, rates, ratios, stepMsOf } from './points';
import { safeLabels } from './safe-labels';
import { USES } from './uses';

/** These say by which way a series came, or which of an engine's ranks repeated it, and not what it describes. */
const INCIDENTAL_LABEL = /^(job|prometheus(_replica)?|otel_scope_\w+|(tp|pp|moe_ep)_rank)$/;

const processOf = ({ labels, twin }: StoredSeries): string =>
  JSON.stringify([
    twin,
    ...Object.entries(labels)
      .filter(([key]) => !INCIDENTAL_LABEL.test(key))
      .sort(),
  ]);

/** No share is this large, so it was written in percent. */
const PERCENT_FROM = 1.5;

function scaleOf({ name, values, kind }: StoredSeries, unit: SeriesUnit): number {
  if (/_milliseconds(_sum)?$/.test(name)) return 1e-3;
  return unit === 'share' && kind === 'gauge' && values.some((value) => value > PERCENT_FROM) ? 0.01 : 1;
}

/** A series, or the parts that are to be divided by one whole. */
interface Reading {
  readonly parts: StoredSeries[];
  readonly whole: StoredSeries | undefined;
  readonly use: Use;
  /** Its place in the table, or -1. */
  readonly rank: number;
}

function seriesOfReading({ parts, whole, use, rank }: Reading, config: Config): Series {
  const [first] = parts as [StoredSeries];
  const timed = whole ?? first;
  const isLevel = first.kind === 'gauge';
  const stepMs = stepMsOf(timed);
  const writtenUnit = /_(milli)?seconds(_sum)?$/.test(first.name) ? 'seconds' : 'plain';
  const unit = USES[use].unit ?? (isLevel || whole ? writtenUnit : 'per-second');
  const scale = scaleOf(first, unit);
  const workOut = (): Points => {
    if (whole) return ratios(parts, whole, stepMs, scale);
    return isLevel ? levels(first, scale) : rates(first, stepMs, scale);
  };
  let kept: Points | undefined;
  return {
    // A query's labels may be private.
    name: safeName(first.name.replace(whole || use === 'gc-pause' ? /_sum$|\{.*\}/ : /\{.*\}/, '')),
    isFreeText: first.isFreeText === true && rank < 0,
    labels: safeLabels(timed, config),
    path: first.path,
    use,
    unit,
    // A runtime works out its delay anew for each export.
    isOfInterval: !isLevel || use === 'event-loop-delay',
    stepMs,
    fromEpochMs: timed.epochMs[0]!,
    untilEpochMs: timed.epochMs.at(-1)!,
    points: use === 'other' ? workOut : () => (kept ??= workOut()),
  };
}

const hasAll = (labels: StoredSeries['labels'], wanted: StoredSeries['labels']) =>
  Object.entries(wanted).every(([key, value]) => labels[key] === value);

function readingsOf(stored: readonly StoredSeries[], config: Config): Reading[] {
  const byName = groupInto(stored, ({ name }) => plainName(name));
  const byProcess = new Map(stored.map((one) => [plainName(one.name) + processOf(one), one]));
  const readings: Reading[] = [];
  const byWhole = new Map<StoredSeries, Reading>();
  for (const one of stored) {
    const known = lookUp(one.name, config);
    // The share of the time that pauses take is the rate of their sum.
    const countName = known?.use !== 'gc-pause' && /_sum$/.test(one.name) ? one.name.replace(/sum$/, 'count') : '';
    const wholeName = one.kind === 'gauge' ? '' : plainName(known?.outOf ?? countName);
    const whole =
      byProcess.get(wholeName + processOf(one)) ??
      byName.get(wholeName)?.find(({ labels, twin }) => twin === one.twin && hasAll(one.labels, labels));
    const isUsable = known !== null && (whole !== undefined || one.kind === 'gauge' || !USES[known.use].isRatio);
    const rank = KNOWN_METRICS.findIndex(({ name }) => name === known?.name);
    const reading: Reading = { parts: [one], whole, use: isUsable ? known.use : 'other', rank };
    const sharing = whole && byWhole.get(whole);
    if (sharing) {
      sharing.parts.push(one);
      continue;
    }
    readings.push(reading);
    if (whole) byWhole.set(whole, reading);
  }
  return readings.filter(
    ({ parts: [first], use }) => use !== 'other' || !(byWhole.has(first!) && /_count$/.test(first!.name)),
  );
}

const overlap = (a: StoredSeries, b: StoredSeries) =>
  a.epochMs[0]! <= b.epochMs.at(-1)! && b.epochMs[0]! <= a.epochMs.at(-1)!;

/** One process may say the same under an old and a new name, or from each of its ranks. Adding those would double it. */
function withoutRepeats(readings: readonly Reading[]): Reading[] {
  const timed = ({ whole, parts }: Reading) => whole ?? parts[0]!;
  const alike = groupInto(
    readings.filter(({ use }) => use !== 'other'),
    (reading) => reading.use + processOf(timed(reading)),
  );
  const repeats = new Set<Reading>();
  for (const group of alike.values()) {
    const kept: Reading[] = [];
    for (const reading of group.sort((a, b) => a.rank - b.rank)) {
      // What the settings name is taken at its word.
      const isRepeat = kept.some((other) => reading.rank >= 0 && overlap(timed(other), timed(reading)));
      if (isRepeat) repeats.add(reading);
      else kept.push(reading);
    }
  }
  return readings.map((reading) => (repeats.has(reading) ? { ...reading, use: 'other' } : reading));
}

const USE_ORDER = Object.keys(USES);

/** Those with a known use first. */
export const seriesOf = (stored: readonly StoredSeries[], config: Config): Series[] =>
  withoutRepeats(readingsOf(stored, config))
    .map((reading) => seriesOfReading(reading, config))
    .sort((a, b) => USE_ORDER.indexOf(a.use) - USE_ORDER.indexOf(b.use));
