import { bounded, derived, lowerMs, measured, UNKNOWN, upperMs, type Measure } from '../model/measure';
import { perList } from '../model/per-list';
import type { MetricKey, RequestRecord } from '../model/request';
import { mean } from './moments';
import { percentilesInPlace } from './percentile';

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
function statistics(count: number, measureAt: (at: number) => Measure, percents: readonly number[]) {
  const lows = new Float64Array(count);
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
    lows[n++] = lowerMs(measure)!;
  }
  const figuresOf = (values: Float64Array) => [mean(values), ...percentilesInPlace(values, percents)];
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

function summaryOf(count: number, measureAt: (at: number) => Measure): Summary {
  const { n, measures } = statistics(count, measureAt, SUMMARY_PERCENTS);
  const [mean, p50, p90, p95, p99] = measures as [Measure, Measure, Measure, Measure, Measure];
  return { n, p50, p90, p95, p99, mean };
}

export const summarize = (measures: readonly Measure[]): Summary => summaryOf(measures.length, (at) => measures[at]!);

export const summarizeMetric = perList((requests: readonly RequestRecord[], metric: MetricKey) =>
  summaryOf(requests.length, (at) => requests[at]!.metric(metric)),
);

/** Any percentile from 0 to 100, by the rules of `summarize`. */
export const percentileOfMeasures = (measures: readonly Measure[], percent: number): Measure =>
  statistics(measures.length, (at) => measures[at]!, [percent]).measures[1]!;
