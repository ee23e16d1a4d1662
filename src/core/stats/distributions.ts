/** Every distribution that a test or an interval is read through. */
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- so that each project that imports this file has the types
/// <reference path="./jstat.d.ts" />
import jStat from 'jstat';

export type Interval = readonly [low: number, high: number];

export const excludesZero = ([low, high]: Interval): boolean => low > 0 || high < 0;

/** A figure with its uncertainty. It is read through Student's t, because blocks of time are few. */
export interface Estimate {
  readonly ms: number;
  readonly standardError: number;
  readonly degreesOfFreedom: number;
}

/** Beyond this, Student's t is the normal distribution to within 1%. */
const MOST_DEGREES_OF_FREEDOM = 200;

const wholeDegrees = (degrees: number) => Math.min(MOST_DEGREES_OF_FREEDOM, Math.max(1, Math.round(degrees)));

/** Two-sided: how often no change at all would give an estimate this far from zero. */
export function pValueOf({ ms, standardError, degreesOfFreedom }: Estimate): number {
  if (Math.abs(ms) < 1e-9) return 1;
  // jStat gives NaN for the infinite score of a change that has no scatter.
  const score = Math.min(Math.abs(ms / standardError), 1e9);
  return 2 * jStat.studentt.cdf(-score, wholeDegrees(degreesOfFreedom));
}

export function intervalAround({ ms, standardError, degreesOfFreedom }: Estimate, percent: number): Interval {
  const marginMs = standardError * jStat.studentt.inv(0.5 + percent / 200, wholeDegrees(degreesOfFreedom));
  return [ms - marginMs, ms + marginMs];
}

/** The normal score of a chi-squared value (Wilson and Hilferty). */
export const scoreOfChiSquared = (value: number, degreesOfFreedom: number): number =>
  (Math.cbrt(value / degreesOfFreedom) - 1 + 2 / (9 * degreesOfFreedom)) / Math.sqrt(2 / (9 * degreesOfFreedom));

/**
 * The natural logarithm of the chance that `drawn` of `total` items, taken at random, include at least `hits` of the
 * `marked` ones (Fisher's exact test). 0 where `hits` is no more than expected.
 */
export function logPValueOfAtLeast(hits: number, drawn: number, marked: number, total: number): number {
  if (hits * total <= drawn * marked) return 0;
  let tail = 1;
  for (let k = hits, term = 1; term > 1e-9 * tail; k++) {
    term *= ((marked - k) * (drawn - k)) / ((k + 1) * (total - marked - drawn + k + 1));
    tail += term;
  }
  const exactly =
    jStat.combinationln(marked, hits) +
    jStat.combinationln(total - marked, drawn - hits) -
    jStat.combinationln(total, drawn);
  return exactly + Math.log(tail);
}

/** A smaller experiment says little, however large the change. */
const MIN_SAMPLE_SIZE = 20;

/** Requests a side to see a change of `changeMs` four times in five, at 5% (Lehr's rule), in round tens. */
export const sampleSize = (spreadMs: number, changeMs: number): number =>
  Math.max(MIN_SAMPLE_SIZE, Math.ceil((16 * (spreadMs / Math.max(changeMs, 1)) ** 2) / 10) * 10);
