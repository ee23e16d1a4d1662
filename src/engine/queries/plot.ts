import { sharedBudget } from '../../core/budgets';
import { lowerMs } from '../../core/model/measure';
import { SLICE_KEYS, type RequestRecord, type SliceKey } from '../../core/model/request';
import { HOUR_MS } from '../../core/stats/hours';
import { median, percentile } from '../../core/stats/percentile';
import type { Axis, Dot, Plot } from '../../protocol/replies';
import type { PlotKey, Subset } from '../../protocol/view-state';
import { cellOf, histogram, magnitudeAxis, timeAxis } from './axes';
import type { Explorer } from './explorer';
import { grouped, thinned } from './lists';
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

function dotsOf(points: readonly Point[], x: Axis, y: Axis, selected: Set<RequestRecord>, coloured: boolean): Dot[] {
  const sliceOf = coloured ? slowSlices(points) : () => null;
  const cellKey = (point: Point) => cellOf(x, GRID.columns, point.x) * GRID.rows + cellOf(y, GRID.rows, point.y);
  return Array.from(grouped(points, cellKey).values(), (members) => {
    const point = members.find(({ request }) => selected.has(request)) ?? members[0]!;
    const { request, measure } = point;
    const bound = measure.basis === 'bounded' ? { yMax: measure.maxMs } : {};
    return {
      x: point.x,
      y: point.y,
      ...bound,
      count: members.length,
      selected: selected.has(request),
      slice: sliceOf(point),
      index: request.index,
    };
  });
}

/** Hourly, or as much finer as the requests allow. Only many weeks of traffic make it coarser. */
function trendOf(points: readonly Point[], { domain: [from, to] }: Axis): Plot['trend'] {
  const wantedMs = (to - from) / Math.min(48, points.length / (3 * MIN_TREND_REQUESTS));
  const stepMs =
    TREND_STEPS_MS.find((ms) => ms >= wantedMs) ?? HOUR_MS * Math.ceil((to - from) / HOUR_MS / MAX_TREND_STEPS);
  return [...grouped(points, ({ x }) => Math.floor(x / stepMs))]
    .filter(([, members]) => members.length >= MIN_TREND_REQUESTS && points.length >= 4 * MIN_TREND_REQUESTS)
    .sort(([a], [b]) => a - b)
    .map(([step, members]) => {
      const waitsMs = members.map(({ y }) => y);
      return { range: [step * stepMs, (step + 1) * stepMs], p50Ms: median(waitsMs), p95Ms: percentile(waitsMs, 95) };
    });
}

export function plot(explorer: Explorer, params: Subset & { plot: PlotKey }): Plot {
  const filtered = explorer.filtered(params.filter);
  const points = pointsOf(explorer, filtered, params.plot);
  const selected = new Set(params.selection ? requestsOf(explorer, params) : []);
  const showsWait = PLOT_METRICS[params.plot] === undefined && filtered.scope !== 'total';
  const budgetMs =
    (showsWait &&
      sharedBudget(
        explorer.set.config,
        points.map(({ request }) => request),
      )?.limitMs) ||
    null;
  const bounded = points.filter(({ measure }) => measure.basis === 'bounded').length;
  const empty: Plot = {
    scope: filtered.scope,
    requests: points.length,
    bounded,
    budgetMs,
    x: NO_AXIS,
    y: NO_AXIS,
    dots: [],
    bins: [],
    trend: [],
  };
  if (points.length === 0) return empty;

  const xs = points.map(({ x }) => x);
  if (params.plot === 'distribution') {
    const x = magnitudeAxis(xs, budgetMs ?? 0);
    const bins = histogram(x, xs, (at) => selected.has(points[at]!.request));
    // The room above the tallest bin is for the labels of the budget and the thresholds.
    const most = 1.3 * Math.max(...bins.map(({ count }) => count));
    return { ...empty, x, bins, y: { log: false, domain: [0, most] } };
  }
  const overTime = params.plot === 'time' || params.plot === 'stalls';
  const x = overTime ? timeAxis(xs) : magnitudeAxis(xs);
  const maximaMs = points.flatMap(({ measure }) =>
    measure.basis === 'bounded' && measure.maxMs !== null ? measure.maxMs : [],
  );
  // Maxima are kept in view where they are the rule, but a few must not flatten the rest.
  const reachMs = maximaMs.length * 2 > points.length ? percentile(maximaMs, 90) : 0;
  const y = magnitudeAxis(
    points.map((point) => point.y),
    Math.max(budgetMs ?? 0, reachMs),
  );
  return { ...empty, x, y, dots: dotsOf(points, x, y, selected, showsWait), trend: overTime ? trendOf(points, x) : [] };
}
