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

/** Below this, and for whatever is left of a longer list, sorting is as quick. */
const SORT_BELOW = 256;
/** Values in an order that defeats the choice of pivots are sorted after so many rounds. */
const MOST_ROUNDS = 40;

/** Hoare's partition. Gives the last index of the lower part, which is below `high`. */
function partition(values: Float64Array, low: number, high: number): number {
  const pivot = values[(low + high) >>> 1]!;
  for (; ; low++, high--) {
    while (values[low]! < pivot) low++;
    while (values[high]! > pivot) high--;
    if (low >= high) return high;
    const held = values[low]!;
    values[low] = values[high]!;
    values[high] = held;
  }
}

/** Puts the value of one rank in its place, with none above it before and none below it after. */
function select(values: Float64Array, rank: number): void {
  let [low, high] = [0, values.length - 1];
  for (let round = 0; round < MOST_ROUNDS && high - low >= SORT_BELOW; round++) {
    const lowerEnd = partition(values, low, high);
    if (rank <= lowerEnd) high = lowerEnd;
    else low = lowerEnd + 1;
  }
  values.subarray(low, high + 1).sort();
}

/** For rising `percents`. It reorders the values, but only as far as the two ranks beside each percentile need. */
export function percentilesInPlace(values: Float64Array, percents: readonly number[]): number[] {
  if (values.length < SORT_BELOW || values.includes(NaN)) values.sort();
  else {
    let placed = 0;
    for (const percent of percents) {
      const below = Math.floor(((values.length - 1) * percent) / 100);
      for (let rank = Math.max(below, placed); rank <= below + 1; placed = ++rank)
        select(values.subarray(placed), rank - placed);
    }
  }
  return percents.map((percent) => percentileOfSorted(values, percent));
}

/** For rising `percents`. */
export const percentiles = (values: ArrayLike<number>, percents: readonly number[]): number[] =>
  percentilesInPlace(new Float64Array(values), percents);

export const percentile = (values: ArrayLike<number>, percent: number): number => percentiles(values, [percent])[0]!;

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
