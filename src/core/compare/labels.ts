/** What a label is to a comparison: what the traffic is, what a release changes, or what served the request. */
import { labelKeys, textOf } from '../filter';
import { sum } from '../stats/moments';
import type { Pair } from './pair';
import { scoreOfChiSquared } from './student';
import { bySide, SIDE_KEYS, type BySide, type Requests } from './types';

export type Role = 'traffic' | 'release' | 'machine' | 'outcome' | 'other';

const wordsLike = (words: string) => new RegExp(`(^|[._:/-])(${words})s?([._:/-]|$)`);

/** The first that matches decides, so `model.version` is a release's and `tenant.cache` an outcome. */
const ROLES: readonly [Role, RegExp][] = [
  [
    'outcome',
    wordsLike('cached?|connection|cold_?start|retry|retrie|attempt|status|finish|error|fallback|reused|outcome'),
  ],
  [
    'release',
    wordsLike(
      'version|ver|template|index|release|build|commit|sha|rev|revision|variant|experiment|arm|flag|canary|rollout|config|image|top_k|prompt[._]name',
    ),
  ],
  ['machine', wordsLike('host|hostname|pod|instance|container|node|replica|replicaset|worker|shard|process')],
  ['traffic', wordsLike('route|endpoint|model|class|tenant|customer|org|organization|workspace|tier|plan|intent|task')],
];

export function roleOf(key: string): Role {
  const words = key.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
  return ROLES.find(([, pattern]) => pattern.test(words))?.[0] ?? 'other';
}

export type Value = string | null;

/** How often each side has each value. */
export class Tally {
  readonly counts = new Map<Value, Record<'before' | 'after', number>>();
  readonly totals: BySide<number>;

  constructor(values: BySide<readonly Value[]>) {
    this.totals = bySide((side) => values[side].length);
    for (const side of SIDE_KEYS) {
      for (const value of values[side]) {
        if (!this.counts.has(value)) this.counts.set(value, { before: 0, after: 0 });
        this.counts.get(value)![side]++;
      }
    }
  }

  static of(sides: BySide<Requests>, key: string): Tally {
    return new Tally(bySide((side) => sides[side].map((request) => textOf(request, key))));
  }

  /** The share of each side whose value the other side has too. */
  get shared(): BySide<number> {
    const both = [...this.counts.values()].filter(({ before, after }) => before > 0 && after > 0);
    return bySide((side) => sum(both.map((count) => count[side])) / this.totals[side]);
  }

  /** The values differ nearly wholly, so the key is what is being compared and cannot be held fixed. */
  get isTreatment(): boolean {
    return Math.max(this.shared.before, this.shared.after) < 0.5 || this.moved > 0.9;
  }

  /** The share of the requests that would have to change value for the sides to agree. */
  get moved(): number {
    const { before, after } = this.totals;
    return sum(Array.from(this.counts.values(), (count) => Math.abs(count.after / after - count.before / before))) / 2;
  }

  /** How far beyond chance the sides' shares differ, as a normal score. */
  get shiftScore(): number {
    const { before, after } = this.totals;
    const terms = Array.from(this.counts.values(), (count) => {
      return (count.after * before - count.before * after) ** 2 / (before * after * (count.before + count.after));
    });
    return terms.length < 2 ? 0 : scoreOfChiSquared(sum(terms), terms.length - 1);
  }

  /** A side's values, the most common first. */
  valuesOn(side: 'before' | 'after'): { value: Value; share: number }[] {
    return Array.from(this.counts, ([value, count]) => ({ value, share: count[side] / this.totals[side] }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
  }
}

export interface Label {
  readonly key: string;
  readonly role: Role;
  readonly tally: Tally;
  /** It was changed between the sides, which makes it a candidate cause and never a group. */
  readonly isChanged: boolean;
}

const looksLikeVersion = (value: Value) => /^(v\d+|v?\d+\.\d+)([.+-]\w+)*$/.test(value ?? '');

function labelOf({ sides }: Pair, key: string): Label {
  const tally = Tally.of(sides, key);
  const named = roleOf(key);
  const role = named === 'other' && [...tally.counts.keys()].every(looksLikeVersion) ? 'release' : named;
  const isShifted = tally.moved >= 0.1 && tally.shiftScore > 3;
  // Something that never varied, and now does, was more likely rolled out than brought by the traffic.
  const isRollout = role === 'other' && SIDE_KEYS.some((side) => tally.valuesOn(side).length === 1);
  // A label that one side never records is instrumentation.
  const isRecorded = SIDE_KEYS.every((side) => tally.valuesOn(side).some(({ value }) => value !== null));
  const isChanged = tally.isTreatment || (isShifted && (role === 'release' || isRollout));
  return { key, role, tally, isChanged: isChanged && isRecorded && role !== 'outcome' };
}

export const labelsOf = (pair: Pair): Label[] => labelKeys(pair.requests).map((key) => labelOf(pair, key));

/** What a release could have changed, the most specific first. Machines come and go by themselves. */
export function releaseChanges(labels: readonly Label[]): Label[] {
  const rank = ({ key }: Label) => (/template|prompt|index|model/i.test(key) ? 0 : 1);
  return labels.filter(({ isChanged, role }) => isChanged && role !== 'machine').sort((a, b) => rank(a) - rank(b));
}
