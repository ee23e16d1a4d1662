import { lowerMs } from '../model/measure';
import type { RequestRecord, Scope } from '../model/request';
import { measurable } from '../model/scopes';
import { message, type Text } from '../text/message';

/** A point for each percentile draws a smooth curve. */
const CURVE_POINTS = 100;

export const distributionTitle = (isLowerBound: boolean): Text =>
  message(isLowerBound ? 'Share of requests by known wait' : 'Share of requests answered within');

/** Waits in rising order, each with the share of the requests answered within it. */
export function distribution(requests: readonly RequestRecord[], scope: Scope): [ms: number, share: number][] {
  const waitsMs = Float64Array.from(measurable(requests, scope), (request) => lowerMs(request.metric(scope))!).sort();
  const stride = Math.ceil(waitsMs.length / CURVE_POINTS);
  const ranks = Array.from(waitsMs.keys()).filter((rank) => rank % stride === 0 || rank === waitsMs.length - 1);
  return ranks.map((rank) => [waitsMs[rank]!, (rank + 1) / waitsMs.length]);
}
