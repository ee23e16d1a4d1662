/** How busy the service was when each request started. Sampled traces undercount it. */
import { bisectLeft, bisectRight } from 'd3-array';
import { lowerMs } from '../model/measure';
import type { RequestRecord, Requests } from '../model/request';
import { column } from './moments';

const endOf = (request: RequestRecord) =>
  request.startEpochMs! + Math.max(lowerMs(request.metric('total')) ?? 0, 0.001);

/** Of the requests that have a start time, in rising order. */
function timesOf(requests: Requests, timeOf: (request: RequestRecord) => number): Float64Array {
  const timed = requests.filter((request) => request.startEpochMs !== null);
  return column(timed.length, (row) => timeOf(timed[row]!)).sort();
}

const startsOf = (requests: Requests) => timesOf(requests, (request) => request.startEpochMs!);

/** For each request, how many of `all` had started before it and not yet ended. NaN where it has no start time. */
export function inFlightAtStart(requests: Requests, all = requests): Float64Array {
  const [starts, ends] = [startsOf(all), timesOf(all, endOf)];
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : bisectLeft(starts, startMs) - bisectRight(ends, startMs);
  });
}

/** For each request, how many of `all` started in the `windowMs` before it. Slowness cannot raise this count. */
export function recentArrivals(requests: Requests, windowMs: number, all = requests): Float64Array {
  const starts = startsOf(all);
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : bisectLeft(starts, startMs) - bisectLeft(starts, startMs - windowMs);
  });
}
