/** A sampler that keeps slow traces more often than others records how many requests each one stands for. */
import type { RequestRecord } from '../model/request';
import { column, sum } from './moments';

type Requests = readonly Pick<RequestRecord, 'weight'>[];

export const weightsOf = (requests: Requests): Float64Array => column(requests.length, (row) => requests[row]!.weight);

/** Equal weights change no figure. */
export const isWeighted = (requests: Requests): boolean =>
  requests.some(({ weight }) => weight !== requests[0]!.weight);

/** The share of the traffic that `some` of `all` stand for. */
export const shareAmong = (some: Requests, all: Requests): number => sum(weightsOf(some)) / sum(weightsOf(all));

/** How many values of equal weight would say as much (Kish). */
export const effectiveCount = (weights: Float64Array): number =>
  sum(weights) ** 2 / sum(weights.map((weight) => weight ** 2)) || 0;

/** The weights, scaled to add up to their effective count, so that a test of counts can read their sums. */
export function asCounts(weights: Float64Array): Float64Array {
  const scale = effectiveCount(weights) / sum(weights);
  return weights.map((weight) => weight * scale);
}
