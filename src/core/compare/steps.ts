/** Each step's own change. A step is far less noisy than the whole wait, so it can show what the total cannot. */
import { rankSuspects, type Suspect } from '../diagnosis/suspects';
import type { Part } from '../model/request';
import { pValueOf } from '../stats/distributions';
import type { Difference, Matching } from '../stats/matching';
import type { Pair } from './pair';
import { bySide, type StepChange } from './types';

export interface StepMove {
  readonly suspect: Suspect;
  readonly difference: Difference;
  /** The chance of so large a move without a change. */
  readonly pValue: number;
}

export interface StepMoves {
  /** The largest first. */
  readonly largest: readonly StepMove[];
  /** How many steps they were picked from. */
  readonly count: number;
  /** The one in which a change point shows a lasting change, which needs no other proof. */
  readonly lasting?: Suspect | null;
}

/** Each costs a pass over the requests, so the work must not grow with the number of services. */
const MOST_EXAMINED = 12;
const MIN_MOVE_MS = 1;

/** Time inside someone else's model or service, which varies by itself from one hour to the next. */
export const isInHostedCall = (part: Part): boolean => part === 'model-call' || part === 'server-wait';

export const isOnOneSideOnly = ({ means }: Difference): boolean => means.before === 0 || means.after === 0;

export function kindOfChange(difference: Difference): StepChange['change'] {
  if (isOnOneSideOnly(difference)) return difference.ms > 0 ? 'added' : 'removed';
  return difference.ms > 0 ? 'slower' : 'faster';
}

/** Two services may each have a step of one label. */
export const stepKey = ({ service, label }: { service: string | null; label: string }): string =>
  `${service}\n${label}`;

export function moveOf(pair: Pair, matching: Matching, suspect: Suspect): StepMove {
  const ms = pair.table.column(suspect.stepIds);
  const difference = matching.difference(ms);
  // Where outliers make the mean unsure, the ratio may vouch for it. The offset keeps a step of next to nothing from having one.
  const offsetMs = Math.max(MIN_MOVE_MS, Math.abs(difference.ms) / 4);
  const ratio = matching.difference(ms.map((value) => Math.log(Math.max(0, value) + offsetMs)));
  return {
    suspect,
    difference,
    pValue: Math.min(pValueOf(difference), ratio.ms * difference.ms > 0 ? pValueOf(ratio) : 1),
  };
}

export function stepMovesOf(pair: Pair, matching: Matching): StepMoves {
  const means = bySide((side) => pair.table.means(matching.weights(side)));
  const changesMs = means.after.map((ms, id) => ms - means.before[id]!);
  // An application's steps stand for themselves. In a system without a model, a fault spreads over a service's steps.
  const all = rankSuspects(pair.table.steps, changesMs, () => pair.scope === 'total');
  const largest = all
    .filter(({ effectMs }) => Math.abs(effectMs) >= MIN_MOVE_MS)
    .sort((a, b) => Math.abs(b.effectMs) - Math.abs(a.effectMs))
    .slice(0, MOST_EXAMINED)
    .map((suspect) => moveOf(pair, matching, suspect));
  return { largest, count: all.length };
}
