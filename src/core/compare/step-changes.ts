/** The steps that were added, removed, made parallel or changed: what a reviewer of the release wants to see. */
import { roundMs } from '../model/measure';
import { Companions } from './companions';
import { partName, rounded } from './figures';
import { intervalOf } from './shifts';
import type { Study } from './study';
import { bySide, type BySide, type Side, type StepChange } from './types';

/** Of the threshold. A smaller change is not worth a line, however certain it is. */
const MIN_LISTED_SHARE = 0.25;

export function stepChangesOf({ steps, laterSteps, firstToken }: Study, sides: BySide<Side>): StepChange[] {
  const companions = new Companions(sides);
  const inTheWait = steps.largest.flatMap(({ suspect, difference }): StepChange[] => {
    const { ms, means } = difference;
    if (Math.abs(ms) < MIN_LISTED_SHARE * firstToken.leastMs) return [];
    const [low, high] = intervalOf(difference);
    const isSpan = suspect.kind === 'step' && (suspect.part === 'app-step' || suspect.part === 'prior-model-call');
    const beside = isSpan ? companions.onlyOn(ms < 0 ? 'after' : 'before', suspect.mainStep) : null;
    if (low <= 0 && high >= 0 && !beside) return [];
    const isLone = means.before === 0 || means.after === 0;
    const [grown, shrunk] = beside
      ? (['serial', 'parallel'] as const)
      : isLone
        ? (['added', 'removed'] as const)
        : (['slower', 'faster'] as const);
    return [
      {
        label: partName(suspect),
        service: suspect.service,
        change: ms > 0 ? grown : shrunk,
        beside,
        ms: bySide((side) => roundMs(means[side])),
        changeMs: roundMs(ms),
        intervalMs: rounded([low, high]),
        afterFirstChunk: false,
        mayHoldContent: false,
      },
    ];
  });
  // Of two steps that now run together, the one that still decides has not changed.
  const isClear = ({ intervalMs: [low, high] }: StepChange) => low > 0 || high < 0;
  const isSaid = (step: StepChange) => inTheWait.some((other) => isClear(other) && other.change === step.change);
  return [...inTheWait.filter((step) => isClear(step) || !isSaid(step)), ...laterSteps];
}
