/** From what a file wrote to values that can be read: counters become rates, and pairs of counters means or shares. */
import { bisectLeft } from 'd3-array';
import type { Points } from '../model/series';
import { column, thinned } from '../stats/moments';
import { median } from '../stats/percentile';
import type { StoredSeries } from '../store/types';

/** A longer silence is a gap. One scrape may be missed, and the next be late. */
const GAP_STEPS = 2.5;

export const isGap = (lengthMs: number, stepMs: number): boolean => lengthMs > GAP_STEPS * stepMs;

export function stepMsOf({ epochMs, values, kind }: StoredSeries): number {
  // A delta's start is a point with no value, and ends no interval that counts.
  const ends = thinned(
    Int32Array.from(epochMs.keys()).filter((at) => at > 0 && (kind !== 'delta' || values[at]! >= 0)),
  );
  return ends.length === 0 ? 0 : median(ends.map((at) => epochMs[at]! - epochMs[at - 1]!));
}

/** How much it rose since the point before. A counter that falls has begun again from zero. */
function risesOf({ epochMs, values, kind }: StoredSeries, stepMs: number): Float64Array {
  return column(values.length, (at) => {
    if (at === 0 || isGap(epochMs[at]! - epochMs[at - 1]!, stepMs)) return NaN;
    return kind === 'delta' || values[at]! < values[at - 1]! ? values[at]! : values[at]! - values[at - 1]!;
  });
}

export const levels = ({ epochMs, values }: StoredSeries, scale: number): Points => ({
  epochMs,
  values: scale === 1 ? values : values.map((value) => value * scale),
});

/** Per second. */
export function rates(series: StoredSeries, stepMs: number, scale: number): Points {
  const { epochMs } = series;
  const perSecond = (rise: number, at: number) => (scale * rise * 1000) / (epochMs[at]! - epochMs[at - 1]!);
  return { epochMs, values: risesOf(series, stepMs).map(perSecond) };
}

/** The rise of the parts together, over that of the whole. Where the whole stood still, there is no value. */
export function ratios(parts: readonly StoredSeries[], whole: StoredSeries, stepMs: number, scale: number): Points {
  const { epochMs } = whole;
  const counts = risesOf(whole, stepMs);
  const totals = new Float64Array(epochMs.length).fill(NaN);
  for (const part of parts) {
    risesOf(part, stepMs).forEach((rise, at) => {
      const place = bisectLeft(epochMs, part.epochMs[at]!);
      if (epochMs[place] === part.epochMs[at] && !Number.isNaN(rise)) totals[place] = (totals[place] || 0) + rise;
    });
  }
  return {
    epochMs,
    counts,
    values: totals.map((total, at) => (counts[at]! > 0 ? (scale * total) / counts[at]! : NaN)),
  };
}
