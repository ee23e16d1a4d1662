/** Which steps made the change. Milliseconds rank them, and noise only filters. */
import { effectOf, focusMean, type Contrast } from '../diagnosis/contrast';
import { suspectsOf } from '../diagnosis/explain';
import type { Suspect } from '../diagnosis/suspects';
import { canBeBlamed } from '../diagnosis/suspects';
import { mean, pick } from '../stats/moments';
import { translatable } from '../text/message';
import { moveOf, type StepMove } from './steps';
import type { Study } from './study';
import { bySide, otherSide, type SideKey } from './types';
import type { Decision } from './verdict';

const STATEMENTS = {
  slower: translatable('The same kind of request spends {focusMs} in {place}, up from {baselineMs}.'),
  faster: translatable('The same kind of request spends {baselineMs} in {place}, down from {focusMs}.'),
  slowerTail: translatable('The slowest tenth spend {focusMs} in {place}, up from {baselineMs}.'),
  fasterTail: translatable('The slowest tenth spend {baselineMs} in {place}, down from {focusMs}.'),
};

export interface Moved extends StepMove {
  /** The share of the slower side's requests that take the step. */
  readonly reach: number;
  /** It takes several times as long as it did, and in more than one request. That is plain even where they are few. */
  readonly isMultiplied: boolean;
}

/** Why is the `slower` side slower? */
export function contrastOf({ pair, matching }: Study, slower: SideKey, isTail = false): Contrast {
  const weights = bySide((side) => {
    if (!isTail) return matching.weights(side);
    const medianOf = matching.groupPercentiles(pair.waitMs, 50);
    const excess = pair.waitMs.map((ms, row) => ms - medianOf(row));
    const limitMs = matching.percentile(excess, side, 90);
    return matching.weights(side).map((weight, row) => (excess[row]! >= limitMs ? weight : 0));
  });
  const direction = slower === 'after' ? 'slower' : 'faster';
  return {
    sample: pair,
    question: 'change',
    focus: weights[slower],
    baseline: weights[otherSide(slower)],
    statement: STATEMENTS[isTail ? (`${direction}Tail` as const) : direction],
  };
}

/** The step takes four times as long as it did, and no one request makes most of that. */
const MULTIPLIED = { newShare: 0.75, oneRequestShare: 0.7 };

function movedOf({ pair, matching }: Study, contrast: Contrast, suspect: Suspect): Moved {
  const ms = pair.table.column(suspect.stepIds);
  const reach = mean(pick(ms, (row) => contrast.focus[row]).map((value) => Number(value > 0)));
  const largestMs = ms.reduce((most, value, row) => Math.max(most, value * contrast.focus[row]!), 0);
  const isMultiplied =
    suspect.effectMs > MULTIPLIED.newShare * focusMean(contrast, ms) &&
    largestMs < MULTIPLIED.oneRequestShare * suspect.effectMs;
  return { ...moveOf(pair, matching, suspect), reach, isMultiplied };
}

const MAX_EXAMINED = 8;
const MAX_NAMED = 3;
/** Of the first one's effect. */
const MIN_RUNNER_UP = 0.2;
/** Where the whole wait moved, some step did. Where it did not, many steps were tried and one will seem to have. */
const MAX_P_VALUE = { decided: 0.1, leaning: 0.08, mixed: 0.02, steady: 0.001 };

/** A step that few requests take may move the mean by less than the threshold, but not by next to nothing. */
const MIN_EFFECT = { ofChange: 0.15, ofThreshold: 0.25 };

function maxPValueFor({ verdict, likeForLike, leastMs }: Decision): number {
  if (verdict === 'regressed' || verdict === 'improved') return MAX_P_VALUE.decided;
  const leansSlower = verdict !== 'unchanged' && likeForLike.ms > leastMs;
  if (!leansSlower) return MAX_P_VALUE.steady;
  return verdict === 'mix-shift' ? MAX_P_VALUE.mixed : MAX_P_VALUE.leaning;
}

/** The contrast to explain, and the steps that grew in it by enough to name, the largest first. */
export function stepsThatMoved(study: Study): { contrast: Contrast; moved: Moved[] } {
  const { verdict, reason, leastMs, episode } = study.firstToken;
  const slower = verdict === 'improved' || episode?.side === 'before' ? 'before' : 'after';
  const isDecided = verdict === 'regressed' || verdict === 'improved';
  const examine = (contrast: Contrast) =>
    suspectsOf(contrast)
      .filter(canBeBlamed)
      .filter(({ effectMs }) => effectMs > 0)
      .slice(0, MAX_EXAMINED)
      .map((suspect) => movedOf(study, contrast, suspect));
  const leading = (moved: Moved[]) =>
    moved.filter(({ suspect }) => suspect.effectMs >= MIN_RUNNER_UP * moved[0]!.suspect.effectMs).slice(0, MAX_NAMED);

  const contrast = contrastOf(study, slower);
  const examined = examine(contrast);
  const wholeMs = effectOf(contrast, study.pair.waitMs);
  const maxPValue = maxPValueFor(study.firstToken);
  const clear = examined.filter(({ suspect: { effectMs }, pValue, reach, isMultiplied }) => {
    const isLarge =
      effectMs >=
      Math.max(MIN_EFFECT.ofChange * wholeMs, isDecided ? 0 : leastMs * Math.max(reach, MIN_EFFECT.ofThreshold));
    return isLarge && (pValue < maxPValue || isMultiplied);
  });
  if (clear.length > 0 || !(isDecided || episode)) return { contrast, moved: leading(clear) };
  if (reason !== 'tail') return { contrast, moved: examined.slice(0, 1) };
  const tails = contrastOf(study, slower, true);
  return { contrast: tails, moved: examine(tails).slice(0, 1) };
}
