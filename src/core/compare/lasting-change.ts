/** A change that began inside one side and stayed. Taken for noise, it would hide the very thing that it shows. */
import type { Suspect } from '../diagnosis/suspects';
import { changePoints } from '../stats/change-points';
import type { Matching } from '../stats/matching';
import { median, percentile } from '../stats/percentile';
import type { Pair } from './pair';
import { thresholdMs } from './shifts';
import type { StepMoves } from './steps';
import type { SideKey, Thresholds } from './types';

export interface LastingChange {
  readonly side: SideKey;
  /** The first at the new level. */
  readonly row: number;
  /** Null where it shows in the whole wait only. */
  readonly step: Suspect | null;
  /** The medians. */
  readonly fromMs: number;
  readonly toMs: number;
}

const MOST_SEARCHED = 3;
/** Of the time that both sides cover. A shorter level may be an episode that has not ended yet. */
const MIN_TIME_SHARE = 0.15;
/** The two levels may share this percentage of their values. A slow wander shares more. */
const MOST_OVERLAP_PERCENT = 15;
/** Fewer requests on the wrong side of a split are within the search's own error. */
const MIN_MISPLACED = 3;

/** The time that the requests before `row` cover, as a share of what both sides do. */
function timeShareUntil(pair: Pair, { design: { timesMs } }: Matching, row: number): number {
  const split = pair.rows.before.length;
  const elapsedMs = (at: number) =>
    timesMs[Math.min(at, split - 1)]! - timesMs[0]! + (at < split ? 0 : timesMs[at]! - timesMs[split]!);
  return elapsedMs(row) / elapsedMs(timesMs.length - 1);
}

function lastingIn(pair: Pair, matching: Matching, values: Float64Array, thresholds: Thresholds) {
  const changes = changePoints(values).flatMap((row) => {
    const [earlier, later] = [values.subarray(0, row), values.subarray(row)];
    const [fromMs, toMs] = [median(earlier), median(later)];
    const [lower, higher] = toMs > fromMs ? [earlier, later] : [later, earlier];
    const gapMs = percentile(higher, MOST_OVERLAP_PERCENT) - percentile(lower, 100 - MOST_OVERLAP_PERCENT);
    const timeShare = timeShareUntil(pair, matching, row);
    const isLasting = gapMs > 0 && Math.min(timeShare, 1 - timeShare) >= MIN_TIME_SHARE;
    const matters = Math.abs(toMs - fromMs) > thresholdMs(thresholds, pair.usualMs);
    return isLasting && matters ? [{ row, fromMs, toMs, gapMs }] : [];
  });
  return changes.sort((a, b) => b.gapMs - a.gapMs)[0];
}

/** Null also where the change is the split itself. */
export function lastingChangeOf(
  pair: Pair,
  matching: Matching,
  steps: StepMoves,
  thresholds: Thresholds,
): LastingChange | null {
  const { timesMs } = matching.design;
  const split = pair.rows.before.length;
  // The rows are searched as one series, so one side must follow the other.
  if (!(timesMs[split - 1]! <= timesMs[split]!)) return null;
  for (const step of [...steps.largest.slice(0, MOST_SEARCHED).map(({ suspect }) => suspect), null]) {
    const found = lastingIn(pair, matching, step ? pair.table.column(step.stepIds) : pair.waitMs, thresholds);
    if (!found) continue;
    const { row, fromMs, toMs } = found;
    return Math.abs(row - split) < MIN_MISPLACED ? null : { side: pair.sideOf(row), row, step, fromMs, toMs };
  }
  return null;
}
