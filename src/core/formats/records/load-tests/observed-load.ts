/** The load of a run whose file does not state it, from when its requests began and ended. */
import { bisectRight } from 'd3-array';
import type { LoadRun } from '../../../model/load-run';
import { median, sorted } from '../../../stats/percentile';

/** A generator that holds a concurrency keeps nearly that many in flight, and starts them all at once. */
const HELD = { shareOfPeak: 0.8, rampShareOfRequest: 0.5 };

export function observedLoad(startsMs: number[], endsMs: number[]): Pick<LoadRun, 'load' | 'servedRate'> {
  const [starts, ends] = [sorted(startsMs), sorted(endsMs)];
  if (starts.length < 2) return {};
  const [firstMs, lastMs] = [starts[0]!, starts.at(-1)!];
  const peak = starts.reduce((most, ms, at) => Math.max(most, at + 1 - bisectRight(ends, ms)), 1);
  const busyMs = endsMs.reduce((sum, ms, at) => sum + Math.min(ms, lastMs) - startsMs[at]!, 0);
  const lengthMs = median(endsMs.map((ms, at) => ms - startsMs[at]!));
  const isFull = peak === starts.length || busyMs >= HELD.shareOfPeak * peak * (lastMs - firstMs);
  const isHeld = isFull && starts[peak - 1]! - firstMs <= HELD.rampShareOfRequest * lengthMs;
  const rate = Number(((1000 * (starts.length - 1)) / (lastMs - firstMs)).toPrecision(2));
  return {
    load: isHeld ? { concurrency: peak, isObserved: true } : { rate, isObserved: true },
    servedRate: (1000 * starts.length) / (ends.at(-1)! - firstMs),
  };
}
