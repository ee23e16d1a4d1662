import { UNKNOWN, bounded, derived, lowerMs, measured, upperMs, type Measure } from '../model/measure';
import { perList } from '../model/per-list';
import type { MetricKey, RequestRecord } from '../model/request';
import { mean } from './moments';
import { percentileOfSorted } from './percentile';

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

type Statistic = (ascending: Float64Array) => number;

/** One pass, since a set has hundreds of thousands of each figure. */
function gather(measures: readonly Measure[]) {
  const [lows, highs] = [new Float64Array(measures.length), new Float64Array(measures.length)];
  let n = 0;
  let isMeasured = true;
  let first: Measure | undefined;
  let inexact: Measure | undefined;
  for (const measure of measures) {
    if (measure.basis === 'unknown') continue;
    first ??= measure;
    if (measure.basis === 'bounded') inexact ??= measure;
    if (measure.basis === 'derived') isMeasured = false;
    lows[n] = lowerMs(measure)!;
    highs[n++] = upperMs(measure) ?? Infinity;
  }
  const minima = lows.subarray(0, n).sort();
  return { n, first, inexact, minima, maxima: inexact ? highs.subarray(0, n).sort() : minima, isMeasured };
}

function prepare(measures: readonly Measure[]): { n: number; measureOf: (statistic: Statistic) => Measure } {
  const { n, first, inexact, minima, maxima, isMeasured } = gather(measures);
  const exact = isMeasured && !inexact ? measured : derived;
  const measureOf = (statistic: Statistic): Measure => {
    if (!first) return measures[0] ?? UNKNOWN;
    const [minMs, maxMs] = [statistic(minima), statistic(maxima)];
    if (!inexact || minMs === maxMs) return exact(minMs, first.evidence);
    return bounded(minMs, Number.isFinite(maxMs) ? maxMs : null, inexact.evidence, inexact.missing);
  };
  return { n, measureOf };
}

export function summarize(measures: readonly Measure[]): Summary {
  const { n, measureOf } = prepare(measures);
  const at = (percent: number) => measureOf((values) => percentileOfSorted(values, percent));
  return { n, p50: at(50), p90: at(90), p95: at(95), p99: at(99), mean: measureOf(mean) };
}

export const summarizeMetric = perList((requests: readonly RequestRecord[], metric: MetricKey) =>
  summarize(requests.map((request) => request.metrics[metric])),
);

/** Any percentile from 0 to 100, by the rules of `summarize`. */
export const percentileOfMeasures = (measures: readonly Measure[], percent: number): Measure =>
  prepare(measures).measureOf((values) => percentileOfSorted(values, percent));
