/** Sums, means and spreads of plain or typed arrays. */

export function sum(values: ArrayLike<number>): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i]!;
  return total;
}

/** NaN for an empty list. */
export const mean = (values: ArrayLike<number>): number => sum(values) / values.length;

/** A value of weight 0 is not read, so it may be NaN. NaN where no value has weight. */
export function weightedMean(values: ArrayLike<number>, weights: ArrayLike<number>): number {
  let total = 0;
  let weight = 0;
  for (let i = 0; i < values.length; i++) {
    if (weights[i] === 0) continue;
    total += values[i]! * weights[i]!;
    weight += weights[i]!;
  }
  return total / weight;
}

/** The sum of the products of two lists' distances from their means. */
function comoment(xs: ArrayLike<number>, ys: ArrayLike<number>): number {
  const meanX = mean(xs);
  const meanY = mean(ys);
  let total = 0;
  for (let i = 0; i < xs.length; i++) total += (xs[i]! - meanX) * (ys[i]! - meanY);
  return total;
}

/** Of a sample; 0 for fewer than two values. */
export const variance = (values: ArrayLike<number>): number =>
  values.length < 2 ? 0 : comoment(values, values) / (values.length - 1);

/** Pearson's; 0 where either list is constant. */
export function correlation(xs: ArrayLike<number>, ys: ArrayLike<number>): number {
  const [xx, yy] = [comoment(xs, xs), comoment(ys, ys)];
  return xx > 1e-12 && yy > 1e-12 ? comoment(xs, ys) / Math.sqrt(xx * yy) : 0;
}

/** Much faster than `Float64Array.from` with a function. */
export function column(length: number, valueAt: (row: number) => number): Float64Array {
  const values = new Float64Array(length);
  for (let row = 0; row < length; row++) values[row] = valueAt(row);
  return values;
}

/** The values at the rows that pass. */
export function pick(values: ArrayLike<number>, passes: (row: number) => unknown): Float64Array {
  const picked = new Float64Array(values.length);
  let count = 0;
  for (let row = 0; row < values.length; row++) if (passes(row)) picked[count++] = values[row]!;
  return picked.subarray(0, count);
}

export function countWeighted(weights: ArrayLike<number>): number {
  let count = 0;
  for (let row = 0; row < weights.length; row++) count += +(weights[row]! > 0);
  return count;
}

/** The values whose weight is above 0. */
export const weighted = (values: ArrayLike<number>, weights: ArrayLike<number>): Float64Array =>
  pick(values, (row) => weights[row]! > 0);

/** At most `limit` evenly spaced items, for figures that need not be exact in a very large set. */
export function thinned<T>(items: ArrayLike<T>, limit = 2000): T[] {
  const length = Math.min(items.length, limit);
  const kept: T[] = [];
  for (let at = 0; at < length; at++) kept.push(items[Math.floor((at * items.length) / length)]!);
  return kept;
}
