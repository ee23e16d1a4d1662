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

/** Hoare's partition. Gives the last index of the lower part and the first of the upper; any between equal the pivot. */
function partition(values: Float64Array, low: number, high: number): [number, number] {
  const pivot = values[(low + high) >>> 1]!;
  while (low <= high) {
    while (values[low]! < pivot) low++;
    while (values[high]! > pivot) high--;
    if (low > high) break;
    const held = values[low]!;
    values[low++] = values[high]!;
    values[high--] = held;
  }
  return [high, low];
}

/** Puts the value of one rank in its place, with none above it before and none below it after. */
function select(values: Float64Array, rank: number): void {
  let [low, high] = [0, values.length - 1];
  for (let round = 0; round < MOST_ROUNDS && high - low >= SORT_BELOW; round++) {
    const [lowerEnd, upperStart] = partition(values, low, high);
    if (rank <= lowerEnd) high = lowerEnd;
    else if (rank >= upperStart) low = upperStart;
    else return;
  }
  values.subarray(low, high + 1).sort();
}

/** It orders only as much as the two ranks beside the percentile need. */
export function percentile(values: ArrayLike<number>, percent: number): number {
  const copy = new Float64Array(values);
  if (copy.length < SORT_BELOW || copy.includes(NaN)) return percentileOfSorted(copy.sort(), percent);
  const below = Math.floor(((copy.length - 1) * percent) / 100);
  select(copy, below);
  select(copy.subarray(below + 1), 0);
  return percentileOfSorted(copy, percent);
}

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
