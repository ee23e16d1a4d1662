/** Plots of requests, and the metrics under them. */
import type { Scope, SliceKey } from '../../core/model/request';
import type { Axis, Bin } from '../../core/views/axes';
import type { SeriesLine } from '../../core/views/series';
import type { Range } from '../view-state';

/** All the requests in one small cell of a plot, drawn where the first of them is. */
export interface Dot {
  readonly x: number;
  readonly y: number;
  /** For a bounded figure: its maximum, or null if it has none. */
  readonly yMax?: number | null;
  readonly count: number;
  readonly selected: boolean;
  /** For a slow request, the slice that most exceeds its usual time. */
  readonly slice: SliceKey | null;
  /** `RequestRecord.index`. */
  readonly index: number;
}

export interface Plot {
  readonly scope: Scope;
  readonly requests: number;
  /** How many of them are drawn at a lower bound. */
  readonly bounded: number;
  readonly x: Axis;
  readonly y: Axis;
  readonly dots: readonly Dot[];
  readonly bins: readonly Bin[];
  /** Percentiles of equal stretches of time. */
  readonly trend: readonly { readonly range: Range; readonly p50Ms: number; readonly p95Ms: number }[];
  readonly budgetMs: number | null;
  /** Nobody set that budget. */
  readonly isGuideline: boolean;
  /** The budget's own scope, where that is narrower than what is plotted: a dot above its line may still meet it. */
  readonly budgetScope: Scope | null;
}

export interface SeriesView {
  /** The set has metrics, even if none of this time. */
  readonly isOpen: boolean;
  /** The means are null where no point was recorded then. */
  readonly lines: readonly (SeriesLine & { readonly mean: number | null; readonly selectedMean: number | null })[];
  /** Those that are drawn only when chosen. */
  readonly others: readonly Pick<SeriesLine, 'key' | 'title'>[];
}
