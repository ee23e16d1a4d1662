/** Which calls an engine's queue time belongs to. Its gauge gives only the total. */
import { median } from '../../stats/percentile';

/** So many calls that met no queue show what a call takes without one. */
const FEWEST_UNQUEUED = 5;
/** What a call takes while the gauge reads zero, or 0 where too few calls show that. */
export function unqueuedMs(waitsMs: Float64Array, areasMs: Float64Array): number {
  const unqueued = waitsMs.filter((ms, at) => ms > 0 && areasMs[at] === 0);
  return unqueued.length >= FEWEST_UNQUEUED ? median(unqueued) : 0;
}

/**
 * Shares the queue's time out among the calls. Each gets what it took beyond one common time, which stands for the
 * network and the prefill, but no more than the area under the gauge while it waited.
 */
export function shareOut(
  totalMs: number,
  waitsMs: Float64Array,
  mostMs: Float64Array,
  weights: Float64Array,
): Float64Array {
  const beyond = (commonMs: number) => waitsMs.map((ms, at) => Math.max(0, Math.min(ms - commonMs, mostMs[at]!)));
  let low = unqueuedMs(waitsMs, mostMs);
  let high = waitsMs.reduce((longest, ms) => Math.max(longest, ms), low);
  while (high - low > 0.5) {
    const middle = (low + high) / 2;
    if (beyond(middle).reduce((sum, ms, at) => sum + ms * weights[at]!, 0) > totalMs) low = middle;
    else high = middle;
  }
  return beyond(high);
}
