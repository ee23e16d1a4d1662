import { bounded, derived, lowerMs, measured, roundMs, UNKNOWN, upperMs, type Measure } from '../model/measure';
import { perList } from '../model/per-list';
import type { MetricKey, RequestRecord } from '../model/request';
import { percentileOf } from './estimator';
import { column, mean, weightedMean } from './moments';
import { percentilesInPlace, weightedPercentiles } from './percentile';
import { isWeighted, weightsOf } from './weights';

/** Where some figures are bounded, each statistic lies between that of the minima and that of the maxima. */
export interface Summary {
  /** Figures that are unknown are left out. */
  readonly n: number;
  readonly p50: Measure;
  readonly p90: Measure;
  readonly p95: Measure;
  readonly p99: Measure;
  readonly mean: Measure;
}

const SUMMARY_PERCENTS = [50, 90, 95, 99];

/** The mean of `count` measures, and then their rising `percents`. A set has hundreds of thousands of each figure. */
function statistics(
  count: number,
  measureAt: (at: number) => Measure,
  percents: readonly number[],
  weights?: Float64Array,
) {
  const lows = new Float64Array(count);
  const knownWeights = weights?.slice();
  /** Made at the first bound, since most metrics have none. */
  let highs: Float64Array | undefined;
  let n = 0;
  let isMeasured = true;
  let first: Measure | undefined;
  let inexact: Measure | undefined;
  for (let at = 0; at < count; at++) {
    const measure = measureAt(at);
    if (measure.basis === 'unknown') continue;
    first ??= measure;
    if (measure.basis === 'bounded') {
      inexact ??= measure;
      highs ??= lows.slice();
    }
    if (measure.basis !== 'measured') isMeasured = false;
    if (highs) highs[n] = upperMs(measure) ?? Infinity;
    if (knownWeights) knownWeights[n] = weights![at]!;
    lows[n++] = lowerMs(measure)!;
  }
  const counted = knownWeights?.subarray(0, n);
  const figuresOf = (values: Float64Array) =>
    counted
      ? [weightedMean(values, counted), ...weightedPercentiles(values, counted, percents)]
      : [mean(values), ...percentilesInPlace(values, percents)];
  const minima = figuresOf(lows.subarray(0, n));
  const maxima = highs ? figuresOf(highs.subarray(0, n)) : minima;
  const measures = minima.map((minMs, at) => {
    if (!first) return count > 0 ? measureAt(0) : UNKNOWN;
    const maxMs = maxima[at]!;
    if (!inexact || minMs === maxMs) return (isMeasured ? measured : derived)(minMs, first.evidence);
    return bounded(minMs, Number.isFinite(maxMs) ? maxMs : null, inexact.evidence, inexact.missing);
  });
  return { n, measures };
}

function summaryOf(count: number, measureAt: (at: number) => Measure, weights?: Float64Array): Summary {
  const { n, measures } = statistics(count, measureAt, SUMMARY_PERCENTS, weights);
  const [mean, p50, p90, p95, p99] = measures as [Measure, Measure, Measure, Measure, Measure];
  return { n, p50, p90, p95, p99, mean };
}

/** `weights` has one for each measure, such as `weightsOf` their requests. */
export const summarize = (measures: readonly Measure[], weights?: Float64Array): Summary =>
  summaryOf(measures.length, (at) => measures[at]!, weights);

export const summarizeMetric = perList((requests: readonly RequestRecord[], metric: MetricKey) =>
  summaryOf(
    requests.length,
    (at) => requests[at]!.metric(metric),
    isWeighted(requests) ? weightsOf(requests) : undefined,
  ),
);

/** Any percentile from 0 to 100, by the rules of `summarize`. */
export const percentileOfMeasures = (measures: readonly Measure[], percent: number, weights?: Float64Array): Measure =>
  statistics(measures.length, (at) => measures[at]!, [percent], weights).measures[1]!;

/** Of a percentile's interval, in percent. */
export const PERCENTILE_CONFIDENCE = 95;

/**
 * Where the percentile of the traffic lies, of which these requests are a sample. `measures` has one for each request,
 * in time order. An end is null where the requests are too few to set it, or their figures have none.
 */
export function percentileInterval(
  requests: readonly RequestRecord[],
  measures: readonly Measure[],
  percent: number,
): [low: number | null, high: number | null] {
  const isKnown = (_: unknown, at: number) => measures[at]!.basis !== 'unknown';
  const [counted, known] = [requests.filter(isKnown), measures.filter(isKnown)];
  const estimate = (end: (measure: Measure) => number | null) =>
    percentileOf(
      counted,
      column(known.length, (at) => end(known[at]!) ?? Infinity),
      percent,
      PERCENTILE_CONFIDENCE,
    );
  const least = estimate(lowerMs);
  const most = known.some(({ basis }) => basis === 'bounded') ? estimate(upperMs) : least;
  const highMs = most.mayBeHigher ? Infinity : most.intervalMs![1];
  return [least.intervalMs && roundMs(least.intervalMs[0]), Number.isFinite(highMs) ? roundMs(highMs) : null];
}
