/** A cache or a token that expires, or a job on a timer, makes a step slow at even intervals. */
import { pairs } from 'd3-array';
import { median } from '../../../stats/percentile';
import { message } from '../../../text/message';
import { phrase } from '../../../text/phrase';
import { about } from '../../finding';
import { loadRelation } from '../relations';
import type { CauseRule, RuleInput } from '../rule';

/** By chance, about one interval in ten lies this near the median. Nearly all of five or more do not. */
const EVEN = { fewestIntervals: 5, within: 0.15, share: 0.8 };
/** With fewer requests to an interval, evenly spaced requests would make any pattern look even. */
const FEWEST_REQUESTS_EACH = 5;

/** When each stretch of slow requests began. One that starts while another is still slow belongs to its stretch. */
function onsetsMs({ sample, ms }: RuleInput, slowRows: readonly number[]): number[] {
  const onsets = [];
  let untilMs = -Infinity;
  for (const row of slowRows) {
    const startMs = sample.requests[row]!.startEpochMs ?? NaN;
    if (startMs > untilMs) onsets.push(startMs);
    untilMs = Math.max(untilMs, startMs + 2 * ms[row]!);
  }
  return onsets;
}

export const timer: CauseRule = {
  explain(input) {
    const { sample, suspect, contrast, cohort, ms, affected } = input;
    if (contrast.question !== 'tail' || cohort || !['app-step', 'uninstrumented-gap'].includes(suspect.part))
      return null;
    const isAffected = new Set(affected);
    const slowMs = median(sample.rowsWhere((row) => isAffected.has(sample.requests[row]!)).map((row) => ms[row]!));
    const limitMs = (median(ms) + slowMs) / 2;
    const slowRows = sample.rowsWhere((row) => ms[row]! > limitMs);
    const intervalsMs = pairs(onsetsMs(input, slowRows), (earlier, later) => later - earlier);
    if (intervalsMs.length < EVEN.fewestIntervals || ms.length < FEWEST_REQUESTS_EACH * intervalsMs.length) return null;
    const everyMs = median(intervalsMs);
    const even = intervalsMs.filter((intervalMs) => Math.abs(intervalMs - everyMs) <= EVEN.within * everyMs);
    // Bursts of traffic may come on a timer too, and then the load is the better lead.
    if (even.length < EVEN.share * intervalsMs.length || loadRelation(input).evidence) return null;
    const args = { name: suspect.mainStep.name, everyMs, slowMs, count: intervalsMs.length + 1 };
    return {
      ms,
      title: message('{name} is slow about every {everyMs}', args),
      relation: about(
        sample.at(slowRows),
        phrase('timer.even', 'That happened {count} times, at even intervals, and then it took about {slowMs}.', args),
      ),
      experiment: {
        title: message('Renew it in the background'),
        vary: message(
          'Look for a cache, token or connection that expires, or a job that runs, about every {everyMs}. Do that work ahead of time, outside any request.',
          args,
        ),
      },
      risk: phrase('risk.timer', 'Work that is done ahead of time is done even when no request needs it.'),
    };
  },
};
