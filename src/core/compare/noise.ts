/** How far one side's mean could be off. Neighbouring requests share queues and outages, so blocks of time are the unit. */
import { sum } from '../stats/moments';

export interface Noise {
  readonly variance: number;
  readonly freedom: number;
}

const FEWEST_BLOCKS = 8;
const MOST_BLOCKS = 30;
const COARSE_BLOCKS = 5;
const MOST_CARRY_OVER = 0.7;

function blockSums(pulls: Float64Array, blocks: number): Float64Array {
  const sums = new Float64Array(blocks);
  pulls.forEach((pull, at) => (sums[Math.floor((at * blocks) / pulls.length)]! += pull));
  return sums;
}

/** The jackknife's: what leaving out each block in turn does to the mean. */
const varianceOver = (sums: Float64Array) => (sum(sums.map((value) => value ** 2)) * sums.length) / (sums.length - 1);

/** The correlation of each block with the next, corrected for how few they are. */
function carryOver(sums: Float64Array): number {
  const raw = sum(sums.map((value, at) => value * (sums[at + 1] ?? 0))) / sum(sums.map((value) => value ** 2));
  return Math.min(MOST_CARRY_OVER, Math.max(0, raw + (1 + 3 * raw) / sums.length));
}

/** The variance of the sums of `blocks` blocks, against that of independent requests, is beyond what chance gives. */
const isClustered = (ratio: number, blocks: number) => ratio > 1 + 1.5 * Math.sqrt(2 / (blocks - 1));

/**
 * `pulls` is what each request, in time order, adds to the mean's error. `independent` is the noise if none of them
 * were related, and is the least that is assumed.
 */
export function noiseOverTime(pulls: Float64Array, independent: Noise): Noise {
  if (pulls.length < FEWEST_BLOCKS || independent.variance === 0) return independent;
  const blocks = Math.min(MOST_BLOCKS, Math.max(FEWEST_BLOCKS, Math.round(Math.sqrt(pulls.length))));
  const sums = blockSums(pulls, blocks);
  const [fine, coarse] = [varianceOver(sums), varianceOver(blockSums(pulls, COARSE_BLOCKS))];
  if (!isClustered(fine / independent.variance, blocks)) {
    return { variance: Math.max(independent.variance, fine), freedom: independent.freedom };
  }
  // Slow spells can outlast a block, and then the blocks are fewer than they seem.
  const inflation = (1 + carryOver(sums)) / (1 - carryOver(sums));
  return {
    variance: Math.max(fine * inflation, coarse),
    freedom: Math.min(independent.freedom, Math.max(2, blocks / inflation - 1)),
  };
}

/** Of a sum or a difference (Satterthwaite). */
export function combined(parts: readonly Noise[]): Noise {
  const variance = sum(parts.map((part) => part.variance));
  const spread = sum(parts.map((part) => part.variance ** 2 / part.freedom));
  return { variance, freedom: spread > 0 ? variance ** 2 / spread : Infinity };
}
