import { addTo } from '../lists';
import type { RequestRecord } from '../model/request';

export const HOUR_MS = 3_600_000;

/** The requests of each UTC hour that has any, in time order. */
export function byHour(requests: readonly RequestRecord[]): { startEpochMs: number; requests: RequestRecord[] }[] {
  const hours = new Map<number, RequestRecord[]>();
  for (const request of requests) {
    if (request.startEpochMs === null) continue;
    addTo(hours, Math.floor(request.startEpochMs / HOUR_MS), request);
  }
  return [...hours]
    .sort(([a], [b]) => a - b)
    .map(([hour, members]) => ({ startEpochMs: hour * HOUR_MS, requests: members }));
}
