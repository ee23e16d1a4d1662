/** One burst or outage can move a whole side's mean, and says nothing of the next day. */
import type { Window } from '../diagnosis/cohorts/search';
import type { Matching } from '../stats/matching';
import { column } from '../stats/moments';
import { median, percentile } from '../stats/percentile';
import { slowestRun } from '../stats/slowest-run';
import type { Pair } from './pair';
import { otherSide, type SideKey } from './types';

export interface Episode {
  readonly side: SideKey;
  readonly rows: readonly number[];
  readonly window: Window;
  /** The like-for-like change without it. */
  readonly restMs: number;
}

/** A slow stretch that fills more of its side's time than this is the state of that side. */
const MAX_TIME_SHARE = 0.3;
const MIN_SLOWDOWN = 1.5;
const MAX_REST_SHARE = 1 / 3;

/** The one short run of slow requests that makes most of a change of `changeMs`, if there is one. */
export function episodeBehind(pair: Pair, matching: Matching, values: Float64Array, changeMs: number): Episode | null {
  const side = changeMs > 0 ? 'after' : 'before';
  const rows = matching.rows[side];
  const usualOf = matching.groupMeans(values, otherSide(side));
  const scores = column(rows.length, (at) => Math.log((values[rows[at]!]! + 1) / (usualOf(rows[at]!) + 1)));
  const run = slowestRun(scores);
  if (!run) return null;
  // An outlier or two among ordinary neighbours is no episode.
  const others = scores.filter((_, at) => at < run.from || at >= run.to);
  if (percentile(scores.subarray(run.from, run.to), 30) < median(others) + Math.log(MIN_SLOWDOWN)) return null;
  const timeAt = (at: number) => pair.requests[rows[at]!]!.startEpochMs ?? NaN;
  const window = { fromEpochMs: timeAt(run.from), toEpochMs: timeAt(run.to - 1), isOngoing: false };
  if (!(window.toEpochMs - window.fromEpochMs < MAX_TIME_SHARE * (timeAt(rows.length - 1) - timeAt(0)))) return null;
  const rest = matching.where((row) => row < rows[run.from]! || row > rows[run.to - 1]!);
  const restMs = rest.size > 0 ? rest.difference(values).ms : changeMs;
  return restMs / changeMs < MAX_REST_SHARE ? { side, rows: rows.slice(run.from, run.to), window, restMs } : null;
}
