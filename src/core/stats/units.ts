/**
 * What varies independently. The turns of a conversation share a user, a prompt and a server, and requests that are
 * close in time share queues and outages, so they count for less than their number.
 */
import { cached } from '../lists';
import type { RequestRecord } from '../model/request';
import { column, sum, thinned } from './moments';
import { percentile } from './percentile';

type Requests = readonly Pick<RequestRecord, 'session' | 'startEpochMs'>[];

export interface Clusters {
  /** Each request's cluster, from 0. */
  readonly codes: Int32Array;
  readonly count: number;
}

/** A request without a session is one by itself. Null where none share one, or all do, as a load test's may. */
export function sessionsOf(requests: Requests): Clusters | null {
  const known = new Map<string, number>();
  const codes = new Int32Array(requests.length);
  let count = 0;
  requests.forEach(({ session }, at) => (codes[at] = session ? cached(known, session, () => count++) : count++));
  return count > 1 && count < requests.length ? { codes, count } : null;
}

/** Fewer blocks say too little of how blocks vary, and more would be shorter than a slow spell. */
const BLOCKS = { fewest: 8, most: 30 };
/** A longer pause counts as this percentile of the gaps, so that a night does not take up most of the blocks. */
const LONGEST_GAP_PERCENTILE = 90;

/**
 * Blocks of equal duration, so that a burst is in one or two however many requests it holds. Their number is the square
 * root of the requests', so that they grow in number and in length together. `requests` are in time order.
 */
export function blocksOfTime(requests: Requests): Clusters | null {
  if (requests.length < 2 * BLOCKS.fewest) return null;
  const wanted = Math.min(BLOCKS.most, Math.max(BLOCKS.fewest, Math.round(Math.sqrt(requests.length))));
  const timeAt = (at: number) => requests[at]?.startEpochMs ?? NaN;
  const gapsMs = column(requests.length, (at) => Math.abs(timeAt(at) - timeAt(at - 1)) || 0);
  const longestMs = percentile(thinned(gapsMs), LONGEST_GAP_PERCENTILE);
  // Without times, the order of the requests is all there is.
  const steps = gapsMs.map((ms) => (longestMs > 0 ? Math.min(ms, longestMs) : 1));
  const length = (sum(steps) * (1 + 1 / requests.length)) / wanted;
  const codes = new Int32Array(requests.length);
  for (let at = 1, elapsed = 0; at < codes.length; at++) {
    const isNext = Math.floor((elapsed + steps[at]!) / length) > Math.floor(elapsed / length);
    codes[at] = codes[at - 1]! + Number(isNext);
    elapsed += steps[at]!;
  }
  return { codes, count: codes.at(-1)! + 1 };
}

export function sumsBy({ codes, count }: Clusters, values: ArrayLike<number>): Float64Array {
  const sums = new Float64Array(count);
  for (let at = 0; at < codes.length; at++) sums[codes[at]!]! += values[at]!;
  return sums;
}

/** Rows this close together belong to one episode. */
const EPISODE_GAP_ROWS = 5;

/** How many separate episodes these rows, in rising order, make up. */
export const countEpisodes = (rows: readonly number[]): number =>
  rows.filter((row, i) => i === 0 || row - rows[i - 1]! > EPISODE_GAP_ROWS).length;
