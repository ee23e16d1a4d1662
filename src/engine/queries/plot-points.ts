/** Where each request lies in each plot. Drawing and selecting both start here, so they cannot disagree. */
import { lowerMs, type Measure } from '../../core/model/measure';
import type { MetricKey, RequestRecord } from '../../core/model/request';
import { inFlightAtStart } from '../../core/stats/in-flight';
import type { PlotKey } from '../../protocol/view-state';
import type { Explorer, Filtered } from './explorer';

export interface Point {
  readonly request: RequestRecord;
  readonly x: number;
  /** The figure's lower bound. */
  readonly y: number;
  readonly measure: Measure;
}

/** Plots that are not listed show the wait at the set's scope. */
export const PLOT_METRICS: Partial<Record<PlotKey, MetricKey>> = {
  stalls: 'longestStall',
  tokenTime: 'timePerOutputToken',
};

function xOf(explorer: Explorer, plot: PlotKey): (request: RequestRecord, y: number) => number | null {
  switch (plot) {
    case 'time':
    case 'stalls':
      return (request) => request.startEpochMs;
    case 'distribution':
      return (_, y) => y;
    case 'inputTokens':
    case 'tokenTime':
      return (request) => request.inputTokens;
    case 'inFlight': {
      // Load comes from all the model requests, whatever the filter shows.
      const { requests } = explorer.set;
      const load = requests.some(({ llm }) => llm) ? requests.filter(({ llm }) => llm) : requests;
      const inFlight = explorer.remember('in flight', [], () => inFlightAtStart(requests, load));
      return (request) => inFlight[request.index]!;
    }
  }
}

function findPoints(explorer: Explorer, filtered: Filtered, plot: PlotKey): Point[] {
  const [metric, xAt] = [PLOT_METRICS[plot] ?? filtered.scope, xOf(explorer, plot)];
  const points: Point[] = [];
  for (const request of filtered.counted) {
    const measure = request.metrics[metric];
    const y = lowerMs(measure);
    const x = y === null ? null : xAt(request, y);
    if (y !== null && x !== null && !Number.isNaN(x)) points.push({ request, x, y, measure });
  }
  return points;
}

export const pointsOf = (explorer: Explorer, filtered: Filtered, plot: PlotKey): readonly Point[] =>
  explorer.remember('points', [filtered.text, plot], () => findPoints(explorer, filtered, plot));
