import { UNKNOWN, bounded, derived, lowerMs, measured, upperMs, type Measure } from '../model/measure';
import { mean } from './moments';
import { percentileOfSorted, sorted } from './percentile';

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

function prepare(measures: readonly Measure[]): { n: number; measureOf: (statistic: Statistic) => Measure } {
  const known = measures.filter((measure) => measure.basis !== 'unknown');
  const inexact = known.find((measure) => measure.basis === 'bounded');
  const minima = sorted(known.map((measure) => lowerMs(measure)!));
  const maxima = inexact ? sorted(known.map((measure) => upperMs(measure) ?? Infinity)) : minima;
  const exact = known.every((measure) => measure.basis === 'measured') ? measured : derived;
  const measureOf = (statistic: Statistic): Measure => {
    if (known.length === 0) return measures[0] ?? UNKNOWN;
    const [minMs, maxMs] = [statistic(minima), statistic(maxima)];
    if (!inexact || minMs === maxMs) return exact(minMs, known[0]!.evidence);
    return bounded(minMs, Number.isFinite(maxMs) ? maxMs : null, inexact.evidence, inexact.missing);
  };
  return { n: known.length, measureOf };
}

export function summarize(measures: readonly Measure[]): Summary {
  const { n, measureOf } = prepare(measures);
  const at = (percent: number) => measureOf((values) => percentileOfSorted(values, percent));
  return { n, p50: at(50), p90: at(90), p95: at(95), p99: at(99), mean: measureOf(mean) };
}

/** Any percentile from 0 to 100, by the rules of `summarize`. */
export const percentileOfMeasures = (measures: readonly Measure[], percent: number): Measure =>
  prepare(measures).measureOf((values) => percentileOfSorted(values, percent));
