/** The one run of consecutive requests that is slowest against all the others. */
import { gainOf } from './group-split';
import { sum, thinned } from './moments';
import { percentileOfSorted, sorted } from './percentile';

export interface Run {
  readonly from: number;
  /** Exclusive. */
  readonly to: number;
  readonly gain: number;
}

const MIN_LENGTH = 4;
const REFINEMENTS = 3;

/** Kadane's algorithm: the run whose scores exceed `level` by most. */
function runAbove(scores: Float64Array, level: number) {
  let best = { from: 0, to: 0, excess: 0 };
  for (let row = 0, from = 0, excess = 0; row < scores.length; row++) {
    if (excess <= 0) {
      from = row;
      excess = 0;
    }
    excess += scores[row]! - level;
    if (excess > best.excess) best = { from, to: row + 1, excess };
  }
  return best;
}

/** The best level lies halfway between the run and the rest, so each of a few starting levels is moved there. */
export function slowestRun(scores: Float64Array): Run | null {
  const total = sum(scores);
  const ascending = sorted(thinned(scores));
  let best: Run | null = null;
  for (let level of [total / scores.length, ...[80, 95, 99].map((percent) => percentileOfSorted(ascending, percent))]) {
    for (let pass = 0; pass < REFINEMENTS; pass++) {
      const { from, to, excess } = runAbove(scores, level);
      const [count, others] = [to - from, scores.length - (to - from)];
      if (count === 0 || others < MIN_LENGTH) break;
      const inside = excess + level * count;
      const gain = gainOf(count, inside, others, total - inside);
      if (count >= MIN_LENGTH && gain > (best?.gain ?? 0)) best = { from, to, gain };
      level = (inside / count + (total - inside) / others) / 2;
    }
  }
  return best;
}
