/** Percentiles interpolate linearly between ranks, as NumPy's default does. */
import { bisectRight, quickselect } from 'd3-array';

export const sorted = (values: ArrayLike<number>): Float64Array => new Float64Array(values).sort();

/** `percent` runs from 0 to 100. NaN for an empty list. */
export function percentileOfSorted(ascending: ArrayLike<number>, percent: number): number {
  if (ascending.length === 0) return NaN;
  const rank = ((ascending.length - 1) * percent) / 100;
  const below = ascending[Math.floor(rank)]!;
  const above = ascending[Math.ceil(rank)]!;
  // Infinity stands for "no maximum", and must not turn into NaN.
  return below === above ? below : below + (above - below) * (rank % 1);
}

/** For rising `percents`. It reorders the values, but only as far as the two ranks beside each percentile need. */
export function percentilesInPlace(values: Float64Array, percents: readonly number[]): number[] {
  if (values.includes(NaN)) values.sort();
  else {
    let placed = 0;
    for (const percent of percents) {
      const below = Math.floor(((values.length - 1) * percent) / 100);
      for (let rank = Math.max(below, placed); rank <= below + 1 && rank < values.length; placed = ++rank)
        quickselect(values, rank, placed);
    }
  }
  return percents.map((percent) => percentileOfSorted(values, percent));
}

/** For rising `percents`. */
export const percentiles = (values: ArrayLike<number>, percents: readonly number[]): number[] =>
  percentilesInPlace(new Float64Array(values), percents);

export const percentile = (values: ArrayLike<number>, percent: number): number => percentiles(values, [percent])[0]!;

export const median = (values: ArrayLike<number>): number => percentile(values, 50);

/**
 * For rising `percents`. Each value stands at the middle of its weight, which for equal weights is its rank, so these
 * are then the plain percentiles.
 */
export function weightedPercentiles(
  values: Float64Array,
  weights: Float64Array,
  percents: readonly number[],
): number[] {
  if (weights.every((weight) => weight === weights[0])) return percentiles(values, percents);
  const order = Array.from(values.keys()).sort((a, b) => values[a]! - values[b]! || weights[a]! - weights[b]!);
  const places = new Float64Array(order.length);
  for (let at = 1; at < order.length; at++)
    places[at] = places[at - 1]! + (weights[order[at - 1]!]! + weights[order[at]!]!) / 2;
  return percents.map((percent) => {
    const place = (places.at(-1)! * percent) / 100;
    const at = Math.min(bisectRight(places, place), order.length) - 1;
    const [below, above] = [values[order[at]!]!, values[order[at + 1] ?? order[at]!]!];
    if (below === above || place === places[at]) return below;
    return below + ((above - below) * (place - places[at]!)) / (places[at + 1]! - places[at]!);
  });
}
