/** A question put to a sample: why is this group of requests slower than that one, or as slow as it is? */
import type { RequestRecord } from '../model/request';
import { intervalAround, type Interval } from '../stats/distributions';
import { meanOf } from '../stats/estimator';
import { weightedMean } from '../stats/moments';
import type { Sample } from './sample';
import type { Hypothesis } from './types';

export interface Contrast {
  readonly sample: Sample;
  readonly question: Exclude<Hypothesis['question'], 'streaming'>;
  /** Each row's weight in the group to explain: 0 or the request's own, unless a traffic mix is being evened out. */
  readonly focus: Float64Array;
  /** Its weight in the group that it is held against. Null where the whole wait is to be explained. */
  readonly baseline: Float64Array | null;
  /**
   * How a hypothesis opens, marked with `translatable`. It may use `{place}`, `{focusMs}`, `{baselineMs}`,
   * `{wholeMs}` (the wait, or the difference) and `{share}` (the part's share of that).
   */
  readonly statement: string;
  /** In its place where the baseline has next to none of the part. */
  readonly statementIfAbsent?: string;
}

/** Their own weights for these requests, which are among the sample's, and 0 for the others. */
export function weightsFor(sample: Sample, requests: readonly RequestRecord[]): Float64Array {
  const isChosen = new Uint8Array(sample.requests.reduce((most, { index }) => Math.max(most, index), 0) + 1);
  for (const { index } of requests) isChosen[index] = 1;
  return sample.column(({ index, weight }) => isChosen[index]! * weight);
}

export const focusMean = ({ focus }: Contrast, values: Float64Array): number => weightedMean(values, focus);

export const baselineMean = ({ baseline }: Contrast, values: Float64Array): number =>
  baseline ? weightedMean(values, baseline) : 0;

/** How much of the wait, or of the difference, a column accounts for. */
export const effectOf = (contrast: Contrast, ms: Float64Array): number =>
  focusMean(contrast, ms) - baselineMean(contrast, ms);

/** The effect of each step of the sample's table. */
export function stepEffects({ sample, focus, baseline }: Contrast): Float64Array {
  const baselineMs = baseline && sample.table.means(baseline);
  return sample.table.means(focus).map((ms, id) => ms - (baselineMs?.[id] ?? 0));
}

/** 95%, or null where either group is too small. */
export function effectInterval({ sample, focus, baseline }: Contrast, ms: Float64Array): Interval | null {
  const estimate = meanOf(sample.requests, ms, focus, baseline);
  if (!estimate) return null;
  const [low, high] = intervalAround(estimate, 95);
  // A time by itself is never below zero.
  return [baseline ? low : Math.max(0, low), high];
}
