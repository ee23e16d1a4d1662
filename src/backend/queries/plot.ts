import { isGuideline, sharedBudget } from '../../core/budgets';
import { cached, groupInto } from '../../core/lists';
import { lowerMs, upperMs } from '../../core/model/measure';
import { SLICE_KEYS, type RequestRecord, type SliceKey } from '../../core/model/request';
import { isWithin } from '../../core/model/scopes';
import { HOUR_MS } from '../../core/stats/hours';
import { thinned } from '../../core/stats/moments';
import { median, percentile, percentiles } from '../../core/stats/percentile';
import { type Axis, magnitudeAxis, timeAxis, histogram, dotCells } from '../../core/views/axes';
import type { Dot, Plot } from '../../protocol/replies';
import type { PlotKey, Subset } from '../../protocol/view-state';
import type { Explorer, Filtered } from './explorer';
import { PLOT_METRICS, pointsOf, type Points } from './plot-points';
import { requestsOf } from './selection';

const TREND_STEPS_MS = [1000, 5000, 15_000, 60_000, 300_000, 900_000, HOUR_MS];
/** A month by the hour. */
const MAX_TREND_STEPS = 750;
/** As many stretches as read well at a glance. */
const WANTED_TREND_STEPS = 48;
/** A stretch needs this many requests for its percentiles to mean anything. */
const MIN_TREND_REQUESTS = 10;
/** Stretches are sized for more, so that a quieter one still has enough. */
const WANTED_TREND_REQUESTS = 3 * MIN_TREND_REQUESTS;
/** Fewer make no trend. */
const MIN_TREND_STEPS = 4;
/** Enough to say what a slice usually takes. */
const REQUESTS_FOR_USUAL = 1000;
/** The room above the tallest bin is for the labels of the budget and the thresholds. */
const BIN_HEADROOM = 1.3;

const NO_AXIS: Axis = { log: false, domain: [0, 1] };

/** Names, for a point at P90 or above, the slice that most exceeds its usual time. */
function slowSlices({ requests, ys }: Points): (point: number) => SliceKey | null {
  const sliceMs = (request: RequestRecord, slice: SliceKey) => lowerMs(request.slice(slice)) ?? 0;
  const sample = thinned(requests, REQUESTS_FOR_USUAL);
  const usualMs = SLICE_KEYS.map((slice) => median(sample.map((request) => sliceMs(request, slice))));
  const [typicalMs, slowMs] = percentiles(ys, [50, 90]) as [number, number];
  const slowSlice = (point: number) => {
    const excessMs = SLICE_KEYS.map((slice, index) => sliceMs(requests[point]!, slice) - usualMs[index]!);
    const mostMs = Math.max(...excessMs);
    // Time that several slices share may be what makes it slow, and then no slice is named.
    return mostMs > (ys[point]! - typicalMs) / 2 ? SLICE_KEYS[excessMs.indexOf(mostMs)]! : null;
  };
  const named = new Map<number, SliceKey | null>();
  return (point) => (ys[point]! < slowMs || ys[point]! <= typicalMs ? null : cached(named, point, slowSlice));
}

/** What a plot shows whatever is selected. */
interface Layout {
  readonly plot: Plot;
  dots(isSelected: (point: number) => boolean): Dot[];
}

function dotsOf(points: Points, x: Axis, y: Axis, coloured: boolean): Layout['dots'] {
  const { requests, xs, ys, metric } = points;
  const sliceOf = coloured ? slowSlices(points) : () => null;
  const cells = dotCells(xs, ys, x, y);
  return (isSelected) =>
    cells.map((members) => {
      const chosen = members.find(isSelected);
      const point = chosen ?? members[0]!;
      const dot = {
        x: xs[point]!,
        y: ys[point]!,
        count: members.length,
        selected: chosen !== undefined,
        slice: sliceOf(point),
        index: requests[point]!.index,
      };
      const measure = requests[point]!.metric(metric);
      return measure.basis === 'bounded' ? Object.assign(dot, { yMax: measure.maxMs }) : dot;
    });
}

/** Hourly, or as much finer as the requests allow. Only many weeks of traffic make it coarser. */
function trendOf({ xs, ys }: Points, { domain: [from, to] }: Axis): Plot['trend'] {
  if (xs.length < MIN_TREND_STEPS * MIN_TREND_REQUESTS) return [];
  const wantedMs = (to - from) / Math.min(WANTED_TREND_STEPS, xs.length / WANTED_TREND_REQUESTS);
  const stepMs =
    TREND_STEPS_MS.find((ms) => ms >= wantedMs) ?? HOUR_MS * Math.ceil((to - from) / HOUR_MS / MAX_TREND_STEPS);
  const trend = [...groupInto([...xs.keys()], (point) => Math.floor(xs[point]! / stepMs))]
    .sort(([a], [b]) => a - b)
    .filter(([, members]) => members.length >= MIN_TREND_REQUESTS)
    .map(([step, members]) => {
      const waitsMs = members.map((point) => ys[point]!);
      const [p50Ms, p95Ms] = percentiles(waitsMs, [50, 95]) as [number, number];
      return { range: [step * stepMs, (step + 1) * stepMs], p50Ms, p95Ms } as const;
    });
  return trend.length < MIN_TREND_STEPS ? [] : trend;
}

function layoutOf(explorer: Explorer, filtered: Filtered, key: PlotKey): Layout {
  const points = pointsOf(explorer, filtered, key);
  const { requests, xs, ys, metric } = points;
  const showsWait = PLOT_METRICS[key] === undefined && filtered.scope !== 'total';
  const budget = showsWait ? sharedBudget(explorer.set.config, requests) : null;
  const budgetMs = budget?.limitMs || null;
  const bounds = requests.filter((request) => request.metric(metric).basis === 'bounded');
  const empty: Plot = {
    scope: filtered.scope,
    requests: requests.length,
    bounded: bounds.length,
    budgetMs,
    isGuideline: isGuideline(explorer.set.config),
    budgetScope: budget && !isWithin(filtered.scope, budget.metric) ? budget.metric : null,
    x: NO_AXIS,
    y: NO_AXIS,
    dots: [],
    bins: [],
    trend: [],
  };
  if (requests.length === 0) return { plot: empty, dots: () => [] };

  if (key === 'distribution') return { plot: { ...empty, x: magnitudeAxis(xs, budgetMs ?? 0) }, dots: () => [] };
  const overTime = key === 'time' || key === 'stalls';
  const x = overTime ? timeAxis(xs) : magnitudeAxis(xs);
  const maximaMs = bounds.map((request) => upperMs(request.metric(metric))).filter((ms) => ms !== null);
  // Maxima are kept in view where they are the rule, but a few must not flatten the rest.
  const reachMs = maximaMs.length * 2 > requests.length ? percentile(maximaMs, 90) : 0;
  const y = magnitudeAxis(ys, Math.max(budgetMs ?? 0, reachMs));
  return { plot: { ...empty, x, y, trend: overTime ? trendOf(points, x) : [] }, dots: dotsOf(points, x, y, showsWait) };
}

export function plot(explorer: Explorer, params: Subset & { plot: PlotKey }): Plot {
  const filtered = explorer.filtered(params.filter);
  const layout = explorer.remember('plot', [params.filter, params.plot], () =>
    layoutOf(explorer, filtered, params.plot),
  );
  const { requests, xs } = pointsOf(explorer, filtered, params.plot);
  const selected = new Uint8Array(explorer.set.requests.length);
  for (const { index } of params.selection ? requestsOf(explorer, params) : []) selected[index] = 1;
  const isSelected = params.selection ? (point: number) => selected[requests[point]!.index] === 1 : () => false;
  if (params.plot !== 'distribution' || requests.length === 0) return { ...layout.plot, dots: layout.dots(isSelected) };

  const bins = histogram(layout.plot.x, xs, isSelected);
  const most = BIN_HEADROOM * Math.max(...bins.map(({ count }) => count));
  return { ...layout.plot, bins, y: { log: false, domain: [0, most] } };
}
