/** How many bursts a recording catches is luck, and that can drown a change that every other request shows. */
import type { Matching } from '../stats/matching';
import { percentile } from '../stats/percentile';
import type { Pair } from './pair';
import { SIDE_KEYS } from './types';

/** Steady arrivals vary by their square root, and are seldom this many times that above a quiet moment's. */
const BURST_SCORE = 5;
/** Where more of a side's requests come in bursts, those are the typical ones. */
const MOST_IN_BURSTS = 0.5;

/** Without the requests that arrived in a crowd. Slowness cannot make a crowd of arrivals, so this picks no outcome. */
export function outsideBursts({ arrivals }: Pair, matching: Matching): Matching {
  const quiet = percentile(arrivals, 25);
  const limit = quiet + BURST_SCORE * Math.sqrt(quiet + 1);
  const calm = matching.where((row) => !(arrivals[row]! > limit));
  return SIDE_KEYS.every((side) => calm.rows[side].length > (1 - MOST_IN_BURSTS) * matching.rows[side].length)
    ? calm
    : matching;
}
