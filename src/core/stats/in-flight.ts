/** How busy the service was when each request started. Sampled traces undercount it. */
import { lowerMs } from '../model/measure';
import type { RequestRecord } from '../model/request';
import { column } from './moments';
import { countBelow } from './percentile';

type Requests = readonly RequestRecord[];

const endOf = (request: RequestRecord) =>
  request.startEpochMs! + Math.max(lowerMs(request.metric('total')) ?? 0, 0.001);

/** Of the requests that have a start time, in rising order. */
function timesOf(requests: Requests, timeOf: (request: RequestRecord) => number): Float64Array {
  const timed = requests.filter((request) => request.startEpochMs !== null);
  return column(timed.length, (row) => timeOf(timed[row]!)).sort();
}

const startsOf = (requests: Requests) => timesOf(requests, (request) => request.startEpochMs!);

/** Counts the times before a limit. It goes on from the last limit, since requests come in time order. */
function counterOf(ascending: Float64Array, countsEqual: boolean): (limit: number) => number {
  let count = 0;
  return (limit) => {
    if (count > 0 && ascending[count - 1]! >= limit) count = countBelow(ascending, limit);
    while (count < ascending.length && (ascending[count]! < limit || (countsEqual && ascending[count] === limit)))
      count++;
    return count;
  };
}

/** For each request, how many of `all` had started before it and not yet ended. NaN where it has no start time. */
export function inFlightAtStart(requests: Requests, all = requests): Float64Array {
  const [started, ended] = [counterOf(startsOf(all), false), counterOf(timesOf(all, endOf), true)];
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : started(startMs) - ended(startMs);
  });
}

/** For each request, how many of `all` started in the `windowMs` before it. Slowness cannot raise this count. */
export function recentArrivals(requests: Requests, windowMs: number, all = requests): Float64Array {
  const starts = startsOf(all);
  const [started, startedEarlier] = [counterOf(starts, false), counterOf(starts, false)];
  return column(requests.length, (row) => {
    const startMs = requests[row]!.startEpochMs;
    return startMs === null ? NaN : started(startMs) - startedEarlier(startMs - windowMs);
  });
}
