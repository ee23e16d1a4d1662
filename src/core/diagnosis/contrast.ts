/** A question put to a sample: why is this group of requests slower than that one, or as slow as it is? */
import type { RequestRecord } from '../model/request';
import { bootstrapMeans, intervalOf } from '../stats/bootstrap';
import type { Interval } from '../stats/distributions';
import { weightedMean } from '../stats/moments';
import type { Sample } from './sample';
import type { Hypothesis } from './types';

export interface Contrast {
  readonly sample: Sample;
  readonly question: Exclude<Hypothesis['question'], 'streaming'>;
  /** Each row's weight in the group to explain: 0 or 1, unless a traffic mix is being evened out. */
  readonly focus: Float64Array;
  /** Its weight in the group that it is held against. Null where the whole wait is to be explained. */
  readonly baseline: Float64Array | null;
  /**
   * How a hypothesis opens, marked with `translatable`. It may use `{place}`, `{focusMs}`, `{baselineMs}`,
   * `{wholeMs}` (the wait, or the difference) and `{share}` (the part's share of that).
   */
  readonly statement: string;
}

/** Weight 1 for these requests, which are among the sample's. */
export function weightsFor(sample: Sample, requests: readonly RequestRecord[]): Float64Array {
  const isChosen = new Uint8Array(sample.requests.reduce((most, { index }) => Math.max(most, index), 0) + 1);
  for (const { index } of requests) isChosen[index] = 1;
  return sample.column(({ index }) => isChosen[index]);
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
export function effectInterval({ focus, baseline }: Contrast, ms: Float64Array): Interval | null {
  const draws = bootstrapMeans(ms, focus, 1);
  if (!draws || !baseline) return draws && intervalOf(draws);
  const against = bootstrapMeans(ms, baseline, 2);
  return against && intervalOf(draws.map((draw, i) => draw - against[i]!));
}
