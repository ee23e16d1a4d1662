/** Percentiles interpolate linearly between ranks, as NumPy's default does. */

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

export const percentile = (values: ArrayLike<number>, percent: number): number =>
  percentileOfSorted(sorted(values), percent);

export const median = (values: ArrayLike<number>): number => percentile(values, 50);

function countLeading(ascending: ArrayLike<number>, limit: number, inclusive: boolean): number {
  let low = 0;
  let high = ascending.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle]! < limit || (inclusive && ascending[middle] === limit)) low = middle + 1;
    else high = middle;
  }
  return low;
}

export const countBelow = (ascending: ArrayLike<number>, limit: number): number =>
  countLeading(ascending, limit, false);

export const countAtMost = (ascending: ArrayLike<number>, limit: number): number =>
  countLeading(ascending, limit, true);
