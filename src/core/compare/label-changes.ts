/** What a label is to a comparison: what the traffic is, what a release changes, or what served the request. */
import { labelKeys } from '../filter';
import { meaningOf, type KeyMeaning } from '../labels/meanings';
import { addTo, cached } from '../lists';
import { scoreOfChiSquared } from '../stats/distributions';
import { clumpingOf } from '../stats/estimator';
import { sum } from '../stats/moments';
import { asCounts } from '../stats/weights';
import type { Pair } from './pair';
import { bySide, SIDE_KEYS, type BySide, type SideKey } from './types';

export type Value = string | null;

/** With less in common, too few like requests would be left to compare within the values. */
const TREATMENT = { shared: 0.5, moved: 0.9 };
/** In large sets any drift in the shares is beyond chance, so it must also be this large. */
const MIN_MOVED_SHARE = 0.1;
/** Chance exceeds this score for about one label in 700. */
const CHANGED_SCORE = 3;

type Counts = Map<Value, Record<SideKey, number>>;

function add(counts: Counts, value: Value, side: SideKey, count: number): void {
  cached(counts, value, () => ({ before: 0, after: 0 }))[side] += count;
}

function labelIndexOf(pair: Pair) {
  const counts = bySide((side) => asCounts(pair.half(pair.weights, side)));
  const rowsByKey = new Map<string, number[]>();
  pair.requests.forEach(({ labels }, row) => Object.keys(labels).forEach((key) => addTo(rowsByKey, key, row)));
  return { weights: [...counts.before, ...counts.after], totals: bySide((side) => sum(counts[side])), rowsByKey };
}

/** How often each side has each value. */
export class Tally {
  private constructor(
    readonly counts: ReadonlyMap<Value, BySide<number>>,
    readonly totals: BySide<number>,
  ) {}

  static ofValues(values: BySide<readonly Value[]>): Tally {
    const counts: Counts = new Map();
    for (const side of SIDE_KEYS) for (const value of values[side]) add(counts, value, side, 1);
    return new Tally(
      counts,
      bySide((side) => values[side].length),
    );
  }

  /** It reads only the requests that have the label: each service brings its own, and few requests pass each. */
  static of(pair: Pair, key: string): Tally {
    const { weights, totals, rowsByKey } = pair.once('labelIndex', () => labelIndexOf(pair));
    const rows = rowsByKey.get(key) ?? [];
    const valueAt = (row: number) => pair.requests[row]!.labels[key]!;
    // A label of whole conversations has moved only as surely as their number shows.
    const isLikeFirst = () =>
      Uint8Array.from(pair.requests, ({ labels }) => Number(labels[key] === valueAt(rows[0] ?? 0)));
    const clumping = pair.sessions ? clumpingOf(pair.sessions, isLikeFirst()) : 1;
    const counts: Counts = new Map();
    for (const row of rows) add(counts, valueAt(row), pair.sideOf(row), weights[row]! / clumping);
    for (const side of SIDE_KEYS) {
      const own = rows.filter((row) => pair.sideOf(row) === side);
      const rest = totals[side] - sum(own.map((row) => weights[row]!));
      if (own.length < pair.rows[side].length) add(counts, null, side, rest / clumping);
    }
    return new Tally(
      counts,
      bySide((side) => totals[side] / clumping),
    );
  }

  /** The share of each side whose value the other side has too. */
  get shared(): BySide<number> {
    const both = [...this.counts.values()].filter(({ before, after }) => before > 0 && after > 0);
    return bySide((side) => sum(both.map((count) => count[side])) / this.totals[side]);
  }

  /** The values differ nearly wholly, so the key is what is being compared and cannot be held fixed. */
  get isTreatment(): boolean {
    return Math.max(this.shared.before, this.shared.after) < TREATMENT.shared || this.moved > TREATMENT.moved;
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

  isShifted(minScore: number): boolean {
    return this.moved >= MIN_MOVED_SHARE && this.shiftScore > minScore;
  }

  /** A side's values, the most common first. */
  valuesOn(side: 'before' | 'after'): { value: Value; share: number }[] {
    return Array.from(this.counts, ([value, count]) => ({ value, share: count[side] / this.totals[side] }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
  }
}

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

/** What a release could have changed, the most specific first. Machines come and go by themselves. */
export function releaseChanges(labels: readonly Label[]): Label[] {
  const rank = (label: Label) => (bearsOnAnswers(label) ? 0 : 1);
  return labels.filter(({ isChanged, role }) => isChanged && role !== 'place').sort((a, b) => rank(a) - rank(b));
}
