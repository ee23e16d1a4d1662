/** An estimate with its uncertainty, read through Student's distribution because blocks of time are few. */
import type { Interval } from '../stats/bootstrap';

export interface Estimate {
  readonly ms: number;
  readonly error: number;
  readonly freedom: number;
}

const MOST_FREEDOM = 200;

/** The chance of a value beyond ±`score`, by the finite series for whole degrees of freedom. */
export function chanceBeyond(score: number, degrees: number): number {
  const freedom = Math.min(MOST_FREEDOM, Math.max(1, Math.round(degrees)));
  const angle = Math.atan(Math.abs(score) / Math.sqrt(freedom));
  const isOdd = freedom % 2 === 1;
  let series = 0;
  for (let k = isOdd ? 3 : 2, term = isOdd ? Math.cos(angle) : 1; k <= freedom; k += 2) {
    series += term;
    term *= (Math.cos(angle) ** 2 * (k - 1)) / k;
  }
  return 1 - (isOdd ? (2 / Math.PI) * (angle + Math.sin(angle) * series) : Math.sin(angle) * series);
}

/** How often no change at all would give an estimate this far from zero. */
export const chanceOf = ({ ms, error, freedom }: Estimate): number =>
  Math.abs(ms) < 1e-9 ? 1 : chanceBeyond(ms / error, freedom);

export function intervalAround({ ms, error, freedom }: Estimate, percent: number): Interval {
  let [low, high] = [0, 1000];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    if (chanceBeyond(middle, freedom) > 1 - percent / 100) low = middle;
    else high = middle;
  }
  return [ms - high * error, ms + high * error];
}

/** The normal score of a chi-squared value (Wilson and Hilferty). */
export const scoreOfChiSquared = (value: number, freedom: number): number =>
  (Math.cbrt(value / freedom) - 1 + 2 / (9 * freedom)) / Math.sqrt(2 / (9 * freedom));
