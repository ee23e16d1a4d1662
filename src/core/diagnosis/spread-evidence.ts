/** How evenly a suspect's effect is spread over the group to explain. */
import type { Maybe } from '../lists';
import { countWeighted, thinned, weighted } from '../stats/moments';
import { percentileOfSorted, sorted } from '../stats/percentile';
import { phrase } from '../text/phrase';
import { baselineMean } from './contrast';
import { about } from './finding';
import type { RuleInput } from './rules/rule';
import type { Finding } from './types';

export function spreadEvidence({ contrast, sample, suspect, ms, focusMs }: RuleInput): {
  pro: Maybe<Finding>;
  con: Maybe<Finding>;
} {
  const { focus, baseline } = contrast;
  const total = countWeighted(focus);
  if (!baseline) {
    if (total < 2) return { pro: null, con: null };
    const rivalsMs = sample.table.longestOutside(suspect.stepIds);
    const led = sample.where((row) => ms[row]! > rivalsMs[row]!);
    const counts = { count: led.length, total: ms.length };
    const sentence = phrase('spread.longest', 'It is the longest part in {count} of {total} requests.', counts);
    if (led.length >= ms.length / 4) return { pro: about(led, sentence), con: null };
    const having = sample.where((row) => ms[row]! > 0);
    const args = { count: having.length, total: ms.length };
    return {
      pro: about(having, phrase('spread.present', '{count} of {total} requests wait for it.', args)),
      con: null,
    };
  }
  const usualLimit = (values: Float64Array) => percentileOfSorted(sorted(thinned(weighted(values, baseline))), 90);
  const baselineMs = baselineMean(contrast, ms);
  // Where the others have none of it, any time at all would be above their P90.
  const limitMs = Math.max(usualLimit(ms), baselineMs + (focusMs - baselineMs) / 4);
  const above = sample.where((row) => focus[row] && ms[row]! > limitMs);
  // A large slow cohort reaches into the baseline, whose P90 is then no sign of what is normal.
  const normalMs = Math.min(limitMs, (baselineMs + focusMs) / 2);
  // A selection can hold requests that are not slow at all.
  const slowMs = Math.max(
    usualLimit(sample.waitMs),
    baselineMean(contrast, sample.waitMs) + (focusMs - baselineMs) / 2,
  );
  const below = sample.where((row) => focus[row] && ms[row]! <= normalMs && sample.waitMs[row]! > slowMs);
  const args = { limitMs, count: above.length, total };
  const pro =
    total < 2
      ? phrase('spread.above', 'Nine in ten like requests spend under {limitMs} there.', args)
      : phrase('spread.above', '{count} of these {total} requests spend over {limitMs} there.', args);
  const con = phrase('spread.below', 'It is normal in {share} of them, which are slow for another reason.', {
    share: below.length / total,
  });
  return {
    pro: above.length > 0 && about(above, pro),
    con: below.length >= Math.max(2, total / 4) && about(below, con),
  };
}
