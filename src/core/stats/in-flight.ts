/** How busy the service was when each request started. Sampled traces undercount it. */
import { lowerMs } from '../model/measure';
import type { RequestRecord } from '../model/request';
import { column } from './moments';
import { countAtMost, countBelow, sorted } from './percentile';

const timed = (requests: readonly RequestRecord[]) => requests.filter((request) => request.startEpochMs !== null);
const startsOf = (requests: readonly RequestRecord[]) => sorted(requests.map((request) => request.startEpochMs!));
const endOf = (request: RequestRecord) => request.startEpochMs! + Math.max(lowerMs(request.metrics.total) ?? 0, 0.001);

/** For each request, how many of `all` had started before it and not yet ended. NaN where it has no start time. */
export function inFlightAtStart(requests: readonly RequestRecord[], all = requests): Float64Array {
  const others = timed(all);
  const [starts, ends] = [startsOf(others), sorted(others.map(endOf))];
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : countBelow(starts, startMs) - countAtMost(ends, startMs);
  });
}

/** For each request, how many of `all` started in the `windowMs` before it. Slowness cannot raise this count. */
export function recentArrivals(requests: readonly RequestRecord[], windowMs: number, all = requests): Float64Array {
  const starts = startsOf(timed(all));
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : countBelow(starts, startMs) - countBelow(starts, startMs - windowMs);
  });
}
