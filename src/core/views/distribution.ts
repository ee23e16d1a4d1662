import { cumsum } from 'd3-array';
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
  const waits = measurable(requests, scope)
    .map((request) => ({ ms: lowerMs(request.metric(scope))!, weight: request.weight }))
    .sort((a, b) => a.ms - b.ms);
  const answered = cumsum(waits, ({ weight }) => weight);
  const stride = Math.ceil(waits.length / CURVE_POINTS);
  const ranks = Array.from(waits.keys()).filter((rank) => rank % stride === 0 || rank === waits.length - 1);
  return ranks.map((rank) => [waits[rank]!.ms, answered[rank]! / answered.at(-1)!]);
}
