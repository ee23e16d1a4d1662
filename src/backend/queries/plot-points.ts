/** Where each request lies in each plot. Drawing and selecting both start here, so they cannot disagree. */
import { neverAnswered } from '../../core/model/load-test';
import { lowerMs } from '../../core/model/measure';
import type { MetricKey, RequestRecord, Requests } from '../../core/model/request';
import { inFlightAtStart } from '../../core/stats/in-flight';
import type { PlotKey } from '../../protocol/view-state';
import { preferringModelCalls, type Explorer, type Filtered } from './explorer';

/** A point is a place in these three lists. */
export interface Points {
  readonly metric: MetricKey;
  readonly requests: Requests;
  readonly xs: Float64Array;
  /** The metric's lower bounds. */
  readonly ys: Float64Array;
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
      const inFlight = explorer.remember('in flight', [], () =>
        inFlightAtStart(requests, preferringModelCalls(requests)),
      );
      return (request) => inFlight[request.index]!;
    }
  }
}

function findPoints(explorer: Explorer, filtered: Filtered, plot: PlotKey): Points {
  const [metric, xAt] = [PLOT_METRICS[plot] ?? filtered.scope, xOf(explorer, plot)];
  const xs = new Float64Array(filtered.counted.length);
  const ys = new Float64Array(filtered.counted.length);
  let count = 0;
  const requests = filtered.counted.filter((request) => {
    const y = lowerMs(request.metric(metric));
    const x = y === null ? null : xAt(request, y);
    if (y === null || x === null || neverAnswered(request) || Number.isNaN(x)) return false;
    xs[count] = x;
    ys[count++] = y;
    return true;
  });
  return { metric, requests, xs: xs.subarray(0, count), ys: ys.subarray(0, count) };
}

export const pointsOf = (explorer: Explorer, filtered: Filtered, plot: PlotKey): Points =>
  explorer.remember('points', [filtered.text, plot], () => findPoints(explorer, filtered, plot));
