/** How far one side's mean could be off. Neighbouring requests share queues and outages, so blocks of time are the unit. */
import { sum } from './moments';
import { blockCount, FEWEST_BLOCKS } from './related-requests';

export interface Noise {
  readonly variance: number;
  readonly degreesOfFreedom: number;
}

const MOST_BLOCKS = 30;
const COARSE_BLOCKS = 5;
const MOST_CARRY_OVER = 0.7;

function blockSums(influences: Float64Array, blocks: number): Float64Array {
  const sums = new Float64Array(blocks);
  influences.forEach((influence, at) => (sums[Math.floor((at * blocks) / influences.length)]! += influence));
  return sums;
}

/** The jackknife's: what leaving out each block in turn does to the mean. */
const varianceOver = (sums: Float64Array) => (sum(sums.map((value) => value ** 2)) * sums.length) / (sums.length - 1);

/** The correlation of each block with the next, corrected for how few they are. */
function carryOver(sums: Float64Array): number {
  const raw = sum(sums.map((value, at) => value * (sums[at + 1] ?? 0))) / sum(sums.map((value) => value ** 2));
  return Math.min(MOST_CARRY_OVER, Math.max(0, raw + (1 + 3 * raw) / sums.length) || 0);
}

/** One side's requests in time order. */
export interface Series {
  /** What each adds to the mean's error. */
  readonly influences: Float64Array;
  /** The noise if none of them were related, which is the least that is assumed. */
  readonly independent: Noise;
}

const blocksIn = ({ length }: Float64Array) => blockCount(length, MOST_BLOCKS);

/** How far the blocks vary beyond what independent requests would, as a normal score. */
function blockScore({ influences, independent }: Series): number {
  const blocks = blocksIn(influences);
  return (varianceOver(blockSums(influences, blocks)) / independent.variance - 1) / Math.sqrt(2 / (blocks - 1)) || 0;
}

const NEIGHBOURS = 4;

/** In a short recording the blocks are too few to show a slow spell, but neighbouring requests still agree. */
function neighbourScore({ influences }: Series): number {
  let [products, squares] = [0, 0];
  influences.forEach((influence, at) => {
    let earlier = 0;
    for (let lag = 1; lag <= NEIGHBOURS; lag++) earlier += influences[at - lag] ?? 0;
    products += influence * earlier;
    squares += (influence * earlier) ** 2;
  });
  return products / Math.sqrt(squares) || 0;
}

/** A recording of this many requests can lie wholly within one slow spell, and show little of it. */
const SHORT_RECORDING = 120;

/** `suspicion` of slow spells runs from 0 for no sign to 1 for a plain one. */
function noiseOf({ influences, independent }: Series, suspicion: number): Noise {
  if (influences.length < FEWEST_BLOCKS || independent.variance < 1e-18) return independent;
  const sums = blockSums(influences, blocksIn(influences));
  const fine = Math.max(independent.variance, varianceOver(sums));
  const unseen = 1 + (suspicion * SHORT_RECORDING) / Math.max(influences.length, SHORT_RECORDING / 2);
  if (suspicion < 1)
    return { variance: Math.max(fine, independent.variance * unseen), degreesOfFreedom: independent.degreesOfFreedom };
  // Slow spells can outlast a block, and then the blocks are fewer than they seem.
  const inflation = (1 + carryOver(sums)) / (1 - carryOver(sums));
  return {
    variance: Math.max(
      fine * Math.max(inflation, Math.sqrt(unseen)),
      independent.variance * unseen,
      varianceOver(blockSums(influences, COARSE_BLOCKS)),
    ),
    degreesOfFreedom: Math.min(independent.degreesOfFreedom, Math.max(2, sums.length / inflation - 1)),
  };
}

/** Scores that are a plain sign of slow spells. Chance exceeds them in about 8% of pairs, and 1.4% of single sides. */
const PLAIN_SCORE = { together: 1.4, alone: 2.2 };

/** Of the difference between the sides. They are one service, so the spells of one warn of the other's. */
export function noiseOverTime(sides: readonly Series[]): Noise {
  const scores = [sides.map(blockScore), sides.map(neighbourScore)];
  const shared = Math.max(0, ...scores.map((each) => sum(each) / Math.sqrt(sides.length) / PLAIN_SCORE.together));
  const isPlain = (at: number) => scores.some((each) => each[at]! > PLAIN_SCORE.alone);
  return combined(sides.map((side, at) => noiseOf(side, isPlain(at) ? 1 : Math.min(1, shared))));
}

/** Of a sum or a difference (Satterthwaite). */
export function combined(parts: readonly Noise[]): Noise {
  const variance = sum(parts.map((part) => part.variance));
  const spread = sum(parts.map((part) => part.variance ** 2 / part.degreesOfFreedom));
  return { variance, degreesOfFreedom: spread > 0 ? variance ** 2 / spread : Infinity };
}
