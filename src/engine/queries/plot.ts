import { sharedBudget } from '../../core/budgets';
import { groupInto } from '../../core/lists';
import { lowerMs, upperMs } from '../../core/model/measure';
import { SLICE_KEYS, type RequestRecord, type SliceKey } from '../../core/model/request';
import { HOUR_MS } from '../../core/stats/hours';
import { median, percentile } from '../../core/stats/percentile';
import type { Axis, Dot, Plot } from '../../protocol/replies';
import type { PlotKey, Subset } from '../../protocol/view-state';
import { cellOf, histogram, magnitudeAxis, timeAxis } from './axes';
import type { Explorer, Filtered } from './explorer';
import { thinned } from './lists';
import { PLOT_METRICS, pointsOf, type Point } from './plot-points';
import { requestsOf } from './selection';

/** Requests in one cell of this grid are one dot. */
const GRID = { columns: 200, rows: 50 };
const TREND_STEPS_MS = [1000, 5000, 15_000, 60_000, 300_000, 900_000, HOUR_MS];
const MAX_TREND_STEPS = 750;
/** A stretch needs this many requests for its percentiles to mean anything. */
const MIN_TREND_REQUESTS = 10;

const NO_AXIS: Axis = { log: false, domain: [0, 1] };

/** Names, for a request at P90 or above, the slice that most exceeds its usual time. */
function slowSlices(points: readonly Point[]): (point: Point) => SliceKey | null {
  const sliceMs = (request: RequestRecord, slice: SliceKey) => lowerMs(request.slices[slice]) ?? 0;
  const sample = thinned(points, 2000);
  const usualMs = SLICE_KEYS.map((slice) => median(sample.map(({ request }) => sliceMs(request, slice))));
  const waitsMs = points.map(({ y }) => y);
  const [typicalMs, slowMs] = [median(waitsMs), percentile(waitsMs, 90)];
  return ({ request, y }) => {
    if (y < slowMs || y <= typicalMs) return null;
    const excessMs = SLICE_KEYS.map((slice, index) => sliceMs(request, slice) - usualMs[index]!);
    const mostMs = Math.max(...excessMs);
    // Time that several slices share may be what makes it slow, and then no slice is named.
    return mostMs > (y - typicalMs) / 2 ? SLICE_KEYS[excessMs.indexOf(mostMs)]! : null;
  };
}

/** What a plot shows whatever is selected. */
interface Layout {
  readonly plot: Plot;
  dots(selected: Set<RequestRecord>): Dot[];
}

function dotsOf(points: readonly Point[], x: Axis, y: Axis, coloured: boolean): Layout['dots'] {
  const sliceOf = coloured ? slowSlices(points) : () => null;
  const cellKey = (point: Point) => cellOf(x, GRID.columns, point.x) * GRID.rows + cellOf(y, GRID.rows, point.y);
  const cells = [...groupInto(points, cellKey).values()];
  return (selected) =>
    cells.map((members) => {
      const chosen = selected.size > 0 ? members.find(({ request }) => selected.has(request)) : undefined;
      const point = chosen ?? members[0]!;
      const { request, measure } = point;
      const dot = {
        x: point.x,
        y: point.y,
        count: members.length,
        selected: chosen !== undefined,
        slice: sliceOf(point),
        index: request.index,
      };
      return measure.basis === 'bounded' ? Object.assign(dot, { yMax: measure.maxMs }) : dot;
    });
}

/** Hourly, or as much finer as the requests allow. Only many weeks of traffic make it coarser. */
function trendOf(points: readonly Point[], { domain: [from, to] }: Axis): Plot['trend'] {
  const wantedMs = (to - from) / Math.min(48, points.length / (3 * MIN_TREND_REQUESTS));
  const stepMs =
    TREND_STEPS_MS.find((ms) => ms >= wantedMs) ?? HOUR_MS * Math.ceil((to - from) / HOUR_MS / MAX_TREND_STEPS);
  return [...groupInto(points, ({ x }) => Math.floor(x / stepMs))]
    .filter(([, members]) => members.length >= MIN_TREND_REQUESTS && points.length >= 4 * MIN_TREND_REQUESTS)
    .sort(([a], [b]) => a - b)
    .map(([step, members]) => {
      const waitsMs = members.map(({ y }) => y);
      return { range: [step * stepMs, (step + 1) * stepMs], p50Ms: median(waitsMs), p95Ms: percentile(waitsMs, 95) };
    });
}

function layoutOf(explorer: Explorer, filtered: Filtered, key: PlotKey): Layout {
  const points = pointsOf(explorer, filtered, key);
  const showsWait = PLOT_METRICS[key] === undefined && filtered.scope !== 'total';
  const requests = points.map(({ request }) => request);
  const budgetMs = (showsWait && sharedBudget(explorer.set.config, requests)?.limitMs) || null;
  const bounds = points.filter(({ measure }) => measure.basis === 'bounded');
  const empty: Plot = {
    scope: filtered.scope,
    requests: points.length,
    bounded: bounds.length,
    budgetMs,
    x: NO_AXIS,
    y: NO_AXIS,
    dots: [],
    bins: [],
    trend: [],
  };
  if (points.length === 0) return { plot: empty, dots: () => [] };

  const xs = points.map(({ x }) => x);
  if (key === 'distribution') return { plot: { ...empty, x: magnitudeAxis(xs, budgetMs ?? 0) }, dots: () => [] };
  const overTime = key === 'time' || key === 'stalls';
  const x = overTime ? timeAxis(xs) : magnitudeAxis(xs);
  const maximaMs = bounds.map(({ measure }) => upperMs(measure)).filter((ms) => ms !== null);
  // Maxima are kept in view where they are the rule, but a few must not flatten the rest.
  const reachMs = maximaMs.length * 2 > points.length ? percentile(maximaMs, 90) : 0;
  const y = magnitudeAxis(
    points.map((point) => point.y),
    Math.max(budgetMs ?? 0, reachMs),
  );
  return { plot: { ...empty, x, y, trend: overTime ? trendOf(points, x) : [] }, dots: dotsOf(points, x, y, showsWait) };
}

export function plot(explorer: Explorer, params: Subset & { plot: PlotKey }): Plot {
  const filtered = explorer.filtered(params.filter);
  const layout = explorer.remember('plot', [params.filter, params.plot], () =>
    layoutOf(explorer, filtered, params.plot),
  );
  const selected = new Set(params.selection ? requestsOf(explorer, params) : []);
  if (params.plot !== 'distribution' || layout.plot.requests === 0)
    return { ...layout.plot, dots: layout.dots(selected) };

  const points = pointsOf(explorer, filtered, params.plot);
  const bins = histogram(
    layout.plot.x,
    points.map(({ x }) => x),
    (at) => selected.has(points[at]!.request),
  );
  // The room above the tallest bin is for the labels of the budget and the thresholds.
  const most = 1.3 * Math.max(...bins.map(({ count }) => count));
  return { ...layout.plot, bins, y: { log: false, domain: [0, most] } };
}
