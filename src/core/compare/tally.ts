/** How often each side has each value of a label, and whether those shares moved. */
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
  valuesOn(side: SideKey): { value: Value; share: number }[] {
    return Array.from(this.counts, ([value, count]) => ({ value, share: count[side] / this.totals[side] }))
      .filter(({ share }) => share > 0)
      .sort((a, b) => b.share - a.share);
  }
}
