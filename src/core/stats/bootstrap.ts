/** Neighbouring requests share queues and outages, so intervals come from resampling blocks of time. */
import type { Interval } from './distributions';
import { countWeighted, mean } from './moments';
import { percentileOfSorted, sorted } from './percentile';
import { seededRandom } from './random';
import { blockCount } from './related-requests';

const DRAWS = 1000;
const MIN_VALUES = 5;
const MAX_BLOCKS = 40;

/** The weighted sum and the weight of each run of consecutive rows. Rows of weight 0 belong to none. */
function blockSums(values: ArrayLike<number>, weights: ArrayLike<number>) {
  const count = countWeighted(weights);
  const blocks = Math.min(count, blockCount(count, MAX_BLOCKS));
  const [sums, totals] = [new Float64Array(blocks), new Float64Array(blocks)];
  for (let row = 0, seen = 0; row < values.length; row++) {
    if (!(weights[row]! > 0)) continue;
    const block = Math.floor((seen++ * blocks) / count);
    sums[block]! += values[row]! * weights[row]!;
    totals[block]! += weights[row]!;
  }
  return { blocks, sums, totals };
}

/**
 * Resampled weighted means of values that are in time order, or null where they are too few. Give each side of a
 * difference its own seed, and subtract draw by draw.
 */
export function bootstrapMeans(
  values: ArrayLike<number>,
  weights: ArrayLike<number>,
  seed: number,
  draws = DRAWS,
): Float64Array | null {
  const { blocks, sums, totals } = blockSums(values, weights);
  if (blocks < MIN_VALUES) return null;
  const random = seededRandom(seed);
  const means = new Float64Array(draws);
  for (let draw = 0; draw < draws; draw++) {
    let sum = 0;
    let total = 0;
    for (let i = 0; i < blocks; i++) {
      const block = Math.floor(random() * blocks);
      sum += sums[block]!;
      total += totals[block]!;
    }
    means[draw] = sum / total;
  }
  // Few blocks understate the spread. This is close to the factor between Student's interval and the normal one.
  const widening = Math.sqrt(blocks / (blocks - 1)) * (1 + 1.4 / (blocks - 1));
  const centre = mean(means);
  return means.map((value) => centre + (value - centre) * widening);
}

/** The central `percent` of the draws. */
export function intervalOf(draws: ArrayLike<number>, percent = 95): Interval {
  const ascending = sorted(draws);
  return [percentileOfSorted(ascending, 50 - percent / 2), percentileOfSorted(ascending, 50 + percent / 2)];
}
