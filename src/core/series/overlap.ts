/** Whether series and traces are of the same time. */
import { groupInto } from '../lists';
import type { RequestRecord } from '../model/request';
import type { Series, Stretch } from '../model/series';
import { knownWaitMs } from '../stats/cohorts';
import type { Problem } from '../store/types';
import { message } from '../text/message';

/** From the first start to the last end. Null where no request has a time. */
export function stretchOf(requests: readonly RequestRecord[]): Stretch | null {
  let [from, until] = [Infinity, -Infinity];
  for (const request of requests) {
    if (request.startEpochMs === null) continue;
    from = Math.min(from, request.startEpochMs);
    until = Math.max(until, request.startEpochMs + knownWaitMs(request, 'total'));
  }
  return from <= until ? [from, until] : null;
}

export const overlaps = ({ fromEpochMs, untilEpochMs }: Series, [from, until]: Stretch): boolean =>
  fromEpochMs <= until && untilEpochMs >= from;

const timeText = (epochMs: number) => new Date(epochMs).toJSON()?.slice(0, 19).replace('T', ' ') ?? '?';

/** One for each file none of whose series has a value, or overlaps the requests. */
export function seriesProblems(series: readonly Series[], requests: readonly RequestRecord[]): Problem[] {
  const traced = series.length > 0 ? stretchOf(requests) : null;
  return [...groupInto(series, ({ path }) => path)].flatMap(([path, own]) => {
    if (!traced)
      return { path, message: message('The metrics cannot be used, since the requests have no time of day.') };
    if (own.every((one) => one.points().values.every(Number.isNaN)))
      return { path, message: message('The metrics are not used: each value is NaN, or the only one of a counter.') };
    if (own.some((one) => overlaps(one, traced))) return [];
    const args = {
      from: timeText(own.reduce((first, { fromEpochMs }) => Math.min(first, fromEpochMs), Infinity)),
      until: timeText(own.reduce((last, { untilEpochMs }) => Math.max(last, untilEpochMs), -Infinity)),
      tracedFrom: timeText(traced[0]),
      tracedUntil: timeText(traced[1]),
    };
    return {
      path,
      message: message(
        'The metrics do not overlap the traces, and are not used. They run from {from} to {until} UTC, and the traces from {tracedFrom} to {tracedUntil} UTC. Check the time range and the time zone.',
        args,
      ),
    };
  });
}
