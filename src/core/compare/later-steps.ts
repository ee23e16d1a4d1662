/** Steps that end after the recorded wait does. They move no figure, and yet the user may be waiting for them. */
import { cached } from '../lists';
import { roundMs } from '../model/measure';
import type { LaterStep } from '../model/request';
import type { Matching } from '../stats/matching';
import { rounded } from './figures';
import type { Pair } from './pair';
import { intervalOf } from './shifts';
import { bySide, SIDE_KEYS, type StepChange } from './types';

const MOST_EXAMINED = 6;
/** A step that this share of one side takes, and none of the other, is new however few the requests are. */
const USUAL_SHARE = 0.5;

const keyOf = ({ service, label }: LaterStep) => `${service}\n${label}`;

function usagesOf({ requests }: Pair, matching: Matching) {
  const usages = new Map<string, { step: LaterStep; changeMs: number; share: number; mayHoldContent: boolean }>();
  for (const side of SIDE_KEYS) {
    const weights = matching.weights(side);
    for (const row of matching.rows[side]) {
      for (const step of requests[row]!.laterSteps) {
        const usage = cached(usages, keyOf(step), () => ({ step, changeMs: 0, share: 0, mayHoldContent: false }));
        usage.changeMs += (side === 'after' ? 1 : -1) * weights[row]! * step.ms;
        usage.share += weights[row]!;
        usage.mayHoldContent ||= side === 'after' && step.mayHoldContent;
      }
    }
  }
  return [...usages.values()].sort((a, b) => Math.abs(b.changeMs) - Math.abs(a.changeMs));
}

/** Those that came or went, and those that changed by more than `leastMs`. The largest first. */
export function laterChangesOf(pair: Pair, matching: Matching, leastMs: number): StepChange[] {
  return usagesOf(pair, matching)
    .slice(0, MOST_EXAMINED)
    .flatMap(({ step, share, mayHoldContent }): StepChange[] => {
      const key = keyOf(step);
      const difference = matching.difference(
        pair.column(({ laterSteps }) => laterSteps.reduce((ms, one) => ms + (keyOf(one) === key ? one.ms : 0), 0)),
      );
      const { ms, means } = difference;
      const [low, high] = intervalOf(difference);
      const [isClear, isLone] = [low > 0 || high < 0, means.before === 0 || means.after === 0];
      if (!(isLone ? isClear || share >= USUAL_SHARE : isClear && Math.abs(ms) > leastMs)) return [];
      return [
        {
          label: step.name,
          service: step.service,
          change: isLone ? (ms > 0 ? 'added' : 'removed') : ms > 0 ? 'slower' : 'faster',
          beside: null,
          ms: bySide((side) => roundMs(means[side])),
          changeMs: roundMs(ms),
          intervalMs: rounded([low, high]),
          afterFirstChunk: true,
          mayHoldContent,
        },
      ];
    });
}
