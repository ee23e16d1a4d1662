/** The steps that were added, removed, made parallel or changed: what a reviewer of the release wants to see. */
import { roundMs } from '../model/measure';
import { excludesZero } from '../stats/distributions';
import { Companions } from './companions';
import { partName, rounded } from './figures';
import { intervalOf } from './shifts';
import { kindOfChange } from './steps';
import type { Study } from './study';
import { bySide, type BySide, type Side, type StepChange } from './types';

/** Of the threshold. A smaller change is not worth a line, however certain it is. */
const MIN_LISTED_SHARE = 0.25;

export function stepChangesOf({ steps, laterSteps, firstToken }: Study, sides: BySide<Side>): StepChange[] {
  const companions = new Companions(sides);
  const inTheWait = steps.largest.flatMap(({ suspect, difference }): StepChange[] => {
    const { ms, means } = difference;
    if (Math.abs(ms) < MIN_LISTED_SHARE * firstToken.leastMs) return [];
    const intervalMs = intervalOf(difference);
    const isSpan = suspect.kind === 'step' && (suspect.part === 'app-step' || suspect.part === 'prior-model-call');
    const beside = isSpan ? companions.onlyOn(ms < 0 ? 'after' : 'before', suspect.mainStep) : null;
    if (!excludesZero(intervalMs) && !beside) return [];
    const overlapChange = ms > 0 ? 'serial' : 'parallel';
    return [
      {
        label: partName(suspect),
        service: suspect.service,
        change: beside ? overlapChange : kindOfChange(difference),
        beside,
        ms: bySide((side) => roundMs(means[side])),
        changeMs: roundMs(ms),
        intervalMs: rounded(intervalMs),
        afterFirstChunk: false,
        mayHoldContent: false,
      },
    ];
  });
  // Of two steps that now run together, the one that still decides has not changed.
  const isClear = ({ intervalMs }: StepChange) => excludesZero(intervalMs);
  const isSaid = (step: StepChange) => inTheWait.some((other) => isClear(other) && other.change === step.change);
  return [...inTheWait.filter((step) => isClear(step) || !isSaid(step)), ...laterSteps];
}
