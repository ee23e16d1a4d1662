/** Steps that end after the recorded wait does. They move no figure, and yet the user may be waiting for them. */
import { cached } from '../lists';
import { roundMs } from '../model/measure';
import type { LaterStep } from '../model/request';
import { excludesZero } from '../stats/distributions';
import type { Matching } from '../stats/matching';
import { rounded } from './figures';
import type { Pair } from './pair';
import { intervalOf } from './shifts';
import { isOnOneSideOnly, kindOfChange, stepKey } from './steps';
import { bySide, SIDE_KEYS, type StepChange } from './types';

const MOST_EXAMINED = 6;
/** A step that this share of one side takes, and none of the other, is new however few the requests are. */
const USUAL_SHARE = 0.5;

function usagesOf({ requests }: Pair, matching: Matching) {
  const usages = new Map<string, { step: LaterStep; changeMs: number; share: number; mayHoldContent: boolean }>();
  for (const side of SIDE_KEYS) {
    const weights = matching.weights(side);
    for (const row of matching.rows[side]) {
      for (const step of requests[row]!.laterSteps) {
        const usage = cached(usages, stepKey(step), () => ({ step, changeMs: 0, share: 0, mayHoldContent: false }));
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
      const key = stepKey(step);
      const difference = matching.difference(
        pair.column(({ laterSteps }) => laterSteps.reduce((ms, one) => ms + (stepKey(one) === key ? one.ms : 0), 0)),
      );
      const { ms, means } = difference;
      const intervalMs = intervalOf(difference);
      const isClear = excludesZero(intervalMs);
      const isListed = isOnOneSideOnly(difference)
        ? isClear || share >= USUAL_SHARE
        : isClear && Math.abs(ms) > leastMs;
      if (!isListed) return [];
      return [
        {
          label: step.name,
          service: step.service,
          change: kindOfChange(difference),
          beside: null,
          ms: bySide((side) => roundMs(means[side])),
          changeMs: roundMs(ms),
          intervalMs: rounded(intervalMs),
          afterFirstChunk: true,
          mayHoldContent,
        },
      ];
    });
}

/** It grew, and nothing records that the content left without waiting for it. */
export const mayDelayContent = ({ mayHoldContent, changeMs }: StepChange): boolean => mayHoldContent && changeMs > 0;
