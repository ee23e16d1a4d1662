/** Which steps made the change. Milliseconds rank them, and noise only filters. */
import { effectOf, focusMean, type Contrast } from '../diagnosis/contrast';
import { suspectsOf } from '../diagnosis/explain';
import type { Suspect } from '../diagnosis/suspects';
import { mean, pick } from '../stats/moments';
import { translatable } from '../text/message';
import type { Difference } from './matching';
import { chanceOf } from './student';
import type { Study } from './study';
import { bySide, type SideKey } from './types';

const STATEMENTS = {
  slower: translatable('Like for like, a request spends {focusMs} in {place}, up from {baselineMs}.'),
  faster: translatable('Like for like, a request spends {baselineMs} in {place}, down from {focusMs}.'),
  slowerTail: translatable('The slowest tenth spend {focusMs} in {place}, up from {baselineMs}.'),
  fasterTail: translatable('The slowest tenth spend {baselineMs} in {place}, down from {focusMs}.'),
};

export interface Moved {
  readonly suspect: Suspect;
  /** After less before. */
  readonly difference: Difference;
  /** The chance of so large a move without a change. */
  readonly chance: number;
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
    baseline: weights[slower === 'after' ? 'before' : 'after'],
    statement: STATEMENTS[isTail ? (`${direction}Tail` as const) : direction],
  };
}

export function movedOf({ pair, matching }: Study, contrast: Contrast, suspect: Suspect): Moved {
  const ms = pair.table.column(suspect.stepIds);
  const [difference, clipped] = [matching.difference(ms), matching.difference(matching.clipped(ms))];
  // Where outliers make the mean unsure, the clipped mean may vouch for it, but only for a like amount.
  const vouches = clipped.ms / difference.ms > 1 / 3;
  const chance = Math.min(chanceOf(difference), vouches ? chanceOf(clipped) : 1);
  const reach = mean(pick(ms, (row) => contrast.focus[row]).map((value) => Number(value > 0)));
  const largestMs = ms.reduce((most, value, row) => Math.max(most, value * contrast.focus[row]!), 0);
  const isMultiplied = suspect.effectMs > 0.75 * focusMean(contrast, ms) && largestMs < 0.7 * suspect.effectMs;
  return { suspect, difference, chance, reach, isMultiplied };
}

const MAX_EXAMINED = 8;
const MAX_NAMED = 3;
/** Of the first one's effect. */
const MIN_RUNNER_UP = 0.2;
/** Where the whole wait moved, some step did. Where it did not, many steps were tried and one will seem to have. */
const MAX_CHANCE = { decided: 0.1, leaning: 0.08, mixed: 0.02, steady: 0.001 };

/** The contrast to explain, and the steps that grew in it by enough to name, the largest first. */
export function stepsThatMoved(study: Study): { contrast: Contrast; moved: Moved[] } {
  const { verdict, reason, likeForLike, leastMs, episode } = study.firstToken;
  const slower = verdict === 'improved' || episode?.side === 'before' ? 'before' : 'after';
  const isDecided = verdict === 'regressed' || verdict === 'improved';
  const isLeaning = (verdict === 'inconclusive' || verdict === 'mix-shift') && likeForLike.ms > leastMs;
  const examine = (contrast: Contrast) =>
    suspectsOf(contrast)
      .filter(({ effectMs }) => effectMs > 0)
      .slice(0, MAX_EXAMINED)
      .map((suspect) => movedOf(study, contrast, suspect));
  const leading = (moved: Moved[]) =>
    moved.filter(({ suspect }) => suspect.effectMs >= MIN_RUNNER_UP * moved[0]!.suspect.effectMs).slice(0, MAX_NAMED);

  const contrast = contrastOf(study, slower);
  const examined = examine(contrast);
  const wholeMs = effectOf(contrast, study.pair.waitMs);
  const maxChance =
    MAX_CHANCE[isDecided ? 'decided' : !isLeaning ? 'steady' : verdict === 'mix-shift' ? 'mixed' : 'leaning'];
  const clear = examined.filter(({ suspect: { effectMs }, chance, reach, isMultiplied }) => {
    const isLarge = effectMs >= Math.max(0.15 * wholeMs, isDecided ? 0 : leastMs * Math.max(reach, 0.25));
    return isLarge && (chance < maxChance || isMultiplied);
  });
  if (clear.length > 0 || !(isDecided || episode)) return { contrast, moved: leading(clear) };
  if (reason !== 'tail') return { contrast, moved: examined.slice(0, 1) };
  const tails = contrastOf(study, slower, true);
  return { contrast: tails, moved: examine(tails).slice(0, 1) };
}
