/**
 * Where a series moves from one level to another. This is circular binary segmentation (Olshen and Venkatraman) on
 * ranks, so that no outlier makes or hides a change, and a stretch that rises and falls again is found as well.
 */
import { bisectLeft, bisectRight } from 'd3-array';
import { pValueOf } from './distributions';
import { column, variance } from './moments';
import { median, sorted } from './percentile';

export interface ChangeSearch {
  /** No level is shorter. */
  readonly minLength?: number;
  /** The chance of finding a change in a series that has none. */
  readonly falseAlarmRate?: number;
}

/** `to` is exclusive. */
interface Stretch {
  readonly from: number;
  readonly to: number;
}

/** Centred on 0. Ties share their mean rank. */
function ranksOf(values: Float64Array): Float64Array {
  const ascending = sorted(values);
  return values.map((value) => (bisectLeft(ascending, value) + bisectRight(ascending, value)) / values.length - 1);
}

function runningSums(values: Float64Array): Float64Array {
  const sums = new Float64Array(values.length + 1);
  for (let at = 0; at < values.length; at++) sums[at + 1] = sums[at]! + values[at]!;
  return sums;
}

/** The coarse scan tries lengths in this ratio, at this many places for each length. */
const SCAN = { ratio: 1.3, places: 4 };

/** The stretch whose ranks differ most from the others', and the sum of squares that it explains. */
function mostDistinct(sums: Float64Array, minLength: number): Stretch & { gain: number } {
  const count = sums.length - 1;
  let best = { from: 0, to: 0, gain: 0 };
  const consider = (from: number, to: number) => {
    const [inside, after] = [to - from, count - to];
    if (inside < minLength || inside === count || (from > 0 && from < minLength) || (after > 0 && after < minLength))
      return;
    const gain = ((sums[to]! - sums[from]!) ** 2 * count) / (inside * (count - inside));
    if (gain > best.gain) best = { from, to, gain };
  };
  for (let to = minLength; to < count; to++) consider(0, to);
  for (let length = minLength; length < count; length = Math.ceil(length * SCAN.ratio))
    for (let from = 0; from + length <= count; from += Math.ceil(length / SCAN.places)) consider(from, from + length);
  for (let pass = 0; pass < 2; pass++) {
    for (let from = 0; from < best.to; from++) consider(from, best.to);
    for (let to = best.from; to <= count; to++) consider(best.from, to);
  }
  return best;
}

/** The median of the square of a standard normal value. */
const MEDIAN_SQUARE = 0.455;

/**
 * The variance per value that neighbouring runs of this length imply, once the stretch's own level is taken out. Slow
 * spells raise it. A median is not thrown by the series' other changes.
 */
function varianceOfRuns(ranks: Float64Array, sums: Float64Array, { from, to }: Stretch, length: number): number {
  const inside = sums[to]! - sums[from]!;
  const [level, otherLevel] = [inside / (to - from), -inside / (ranks.length - (to - from))];
  const left = runningSums(ranks.map((rank, at) => rank - (at >= from && at < to ? level : otherLevel)));
  const steps = column(
    ranks.length - 2 * length + 1,
    (at) => left[at + 2 * length]! - 2 * left[at + length]! + left[at]!,
  );
  return median(steps.map((step) => step ** 2)) / MEDIAN_SQUARE / (2 * length);
}

/** Fewer runs say too little of how runs differ. */
const FEWEST_RUNS = 16;

function clearStretch(values: Float64Array, minLength: number, falseAlarmRate: number): Stretch | null {
  if (values.length < 2 * minLength) return null;
  const ranks = ranksOf(values);
  const sums = runningSums(ranks);
  const best = mostDistinct(sums, minLength);
  if (best.gain < 1e-9) return null;
  const isBeyond = (spread: number, degreesOfFreedom: number, tries: number) =>
    pValueOf({ ms: Math.sqrt(best.gain), standardError: Math.sqrt(spread), degreesOfFreedom }) < falseAlarmRate / tries;
  // First against values in random order, and then against how much runs of a like length differ anyway.
  if (!isBeyond(variance(ranks), Infinity, values.length)) return null;
  const shorter = Math.min(best.to - best.from, values.length - (best.to - best.from));
  const length = Math.ceil(Math.min(shorter / 2, values.length / FEWEST_RUNS));
  const runs = values.length / length;
  return isBeyond(varianceOfRuns(ranks, sums, best, length), runs / 2, runs ** 2 / 2) ? best : null;
}

/**
 * The index at which each new level begins, in rising order. `values` are in time order, without NaN. A change is
 * beyond chance, but may be too small to matter: compare the levels' medians.
 */
export function changePoints(
  values: ArrayLike<number>,
  { minLength = 8, falseAlarmRate = 0.01 }: ChangeSearch = {},
): number[] {
  const all = Float64Array.from(values);
  const within = (start: number, end: number): number[] => {
    const found = clearStretch(all.subarray(start, end), minLength, falseAlarmRate);
    if (!found) return [];
    const edges = [...new Set([start, start + found.from, start + found.to, end])];
    return edges.slice(0, -1).flatMap((edge, at) => [...(at > 0 ? [edge] : []), ...within(edge, edges[at + 1]!)]);
  };
  return within(0, all.length);
}
