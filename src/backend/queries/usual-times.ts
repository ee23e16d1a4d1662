import { likeRequests } from '../../core/diagnosis';
import { lowerMs } from '../../core/model/measure';
import { cached } from '../../core/lists';
import type { RequestRecord, Requests } from '../../core/model/request';
import type { Timeline, TimelineRow } from '../../core/model/timeline';
import type { TraceSet } from '../../core/requests/trace-set';
import { timelineOf } from '../../core/requests';
import { thinned } from '../../core/stats/moments';
import { median } from '../../core/stats/percentile';
import type { Explorer } from './explorer';
import { endOf } from './waterfall';

/** The median of fewer says little. */
const MIN_PEERS = 5;
/** They are laid out again for each request that is looked at, so few enough to keep up with the arrow keys. */
const PEERS = { requests: 50, spans: 5000 };
/** A step is called out once it takes this many times its usual time, and this much longer. */
const UNUSUAL = { factor: 1.5, ms: 20 };

/** Rebuilding a timeline costs as much as its trace is long, so an even sample keeps within so many spans. */
export function sampleWithin(set: TraceSet, requests: Requests, limits: { requests: number; spans: number }): Requests {
  const { store } = set.input;
  const sample = thinned(requests, limits.requests);
  const spans = sample.reduce((sum, { rootRows }) => sum + store.rowsOf(store.span(rootRows[0]!).trace).length, 0);
  return spans <= limits.spans
    ? sample
    : thinned(sample, Math.max(1, Math.floor((sample.length * limits.spans) / spans)));
}

/** A client span and the server span below it often share a label. */
export const stepOf = ({ rows }: Timeline, row: TimelineRow): string =>
  [row.service, row.label, row.round, rows[row.parent]?.label].join('\n');

/** The median duration of each step in the requests that the diagnosis holds this one against, where enough of them have it. */
export function usualTimes(explorer: Explorer, request: RequestRecord): Map<string, number> {
  return explorer.remember('usual times', [request.index], () => {
    const peers = sampleWithin(explorer.set, likeRequests(request, explorer.set.requests), PEERS);
    const durations = new Map<string, { ms: number[]; requests: Set<RequestRecord> }>();
    for (const peer of peers) {
      const timeline = timelineOf(explorer.set, peer);
      for (const row of timeline.rows) {
        if (row.durationMs === null) continue;
        const step = stepOf(timeline, row);
        const seen = cached(durations, step, () => ({ ms: [], requests: new Set<RequestRecord>() }));
        seen.ms.push(row.durationMs);
        seen.requests.add(peer);
      }
    }
    return new Map(
      [...durations].flatMap(([step, { ms, requests }]) =>
        requests.size < MIN_PEERS ? [] : [[step, median(ms)] as const],
      ),
    );
  });
}

/** A step that goes on after the wait, such as the answering call, may be long only because the answer is. */
export function isUnusual(request: RequestRecord, row: TimelineRow, usualMs: number | null): boolean {
  const { onCriticalPath, durationMs } = row;
  if (!onCriticalPath || durationMs === null || usualMs === null) return false;
  if (endOf(row) > (lowerMs(request.metric(request.scope)) ?? 0) + UNUSUAL.ms) return false;
  return durationMs >= usualMs * UNUSUAL.factor && durationMs - usualMs >= UNUSUAL.ms;
}
