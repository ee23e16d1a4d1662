/** What a label is to a comparison: what the traffic is, what a release changes, or what served the request. */
import { labelKeys } from '../filter';
import { meaningOf, type KeyMeaning } from '../labels/meanings';
import { ARM_LABEL } from '../measure/plan';
import type { Pair } from './pair';
import { Tally, type Value } from './tally';
import { SIDE_KEYS } from './types';

/** Chance exceeds this score for about one label in 700. */
const CHANGED_SCORE = 3;

export interface Label extends Pick<KeyMeaning, 'role' | 'topic'> {
  readonly key: string;
  readonly tally: Tally;
  /** It was changed between the sides, which makes it a candidate cause and never a group. */
  readonly isChanged: boolean;
}

const looksLikeVersion = (value: Value) => /^(v\d+|v?\d+\.\d+)([.+-]\w+)*$/.test(value ?? '');

function labelOf(pair: Pair, key: string): Label {
  const tally = Tally.of(pair, key);
  const { role: known, topic } = meaningOf(key, pair.traffic.config);
  // A region may be where the users are or where the service runs, so the data must say which.
  const named = known === 'place' && topic === 'region' ? null : known;
  const role = named === null && [...tally.counts.keys()].every(looksLikeVersion) ? 'release' : named;
  const isShifted = tally.isShifted(CHANGED_SCORE);
  // Something that never varied, and now does, was more likely rolled out than brought by the traffic.
  const isRollout = role === null && SIDE_KEYS.some((side) => tally.valuesOn(side).length === 1);
  // A label that one side never records is instrumentation.
  const isRecorded = SIDE_KEYS.every((side) => tally.valuesOn(side).some(({ value }) => value !== null));
  const isChanged = tally.isTreatment || (isShifted && (role === 'release' || isRollout));
  return { key, role, topic, tally, isChanged: isChanged && isRecorded && role !== 'outcome' };
}

export const labelsOf = (pair: Pair): Label[] => labelKeys(pair.requests).map((key) => labelOf(pair, key));

export const bearsOnAnswers = ({ topic }: Label): boolean =>
  topic === 'prompt' || topic === 'index' || topic === 'model';

/** The sides are two arms of one run of `measure`, which sends to its arms in turn. */
export const areMeasuredArms = (labels: readonly Label[]): boolean =>
  labels.some(({ key, isChanged }) => key === ARM_LABEL && isChanged);

/** What a release could have changed, the most specific first. Machines come and go by themselves. */
export function releaseChanges(labels: readonly Label[]): Label[] {
  const rank = (label: Label) => (bearsOnAnswers(label) ? 0 : 1);
  return labels.filter(({ isChanged, role }) => isChanged && role !== 'place').sort((a, b) => rank(a) - rank(b));
}
