/**
 * Like against like: the change within groups, each weighted by the mean of its shares of the two sides (Kitagawa).
 * A group that one side lacks has no change of its own, so it gets no weight.
 */
import { pValueOf, type Estimate } from './distributions';
import { column, sum } from './moments';
import { combined, noiseOverTime, type Series } from './noise';
import { percentileOfSorted } from './percentile';
import { bySide, SIDE_KEYS, type BySide, type SideKey } from './sides';

export interface Difference extends Estimate {
  readonly means: BySide<number>;
}

/** Rows of the pair's sample, in rising order. */
type Rows = readonly number[];

interface Stratum extends BySide<number[]> {
  weight: number;
}

/** Fewer on a side support no verdict. */
export const MIN_REQUESTS = 5;

const meanAt = (rows: Rows, values: ArrayLike<number>) => rows.reduce((ms, row) => ms + values[row]!, 0) / rows.length;

function varianceAt(rows: Rows, values: ArrayLike<number>): number {
  const centre = meanAt(rows, values);
  return rows.reduce((squares, row) => squares + (values[row]! - centre) ** 2, 0) / (rows.length - 1);
}

export class Matching {
  /** The rows of the groups that both sides have. */
  readonly rows: BySide<Rows>;
  private readonly strata: readonly Stratum[];
  private readonly stratumOf = new Map<number, Stratum>();

  /** `groupOf` has a group's number for each row of the sample. */
  constructor(
    readonly allRows: BySide<Rows>,
    private readonly groupOf: ArrayLike<number>,
  ) {
    for (const side of SIDE_KEYS) {
      for (const row of allRows[side]) {
        if (!this.stratumOf.has(groupOf[row]!)) this.stratumOf.set(groupOf[row]!, { before: [], after: [], weight: 0 });
        this.stratumAt(row)[side].push(row);
      }
    }
    this.strata = [...this.stratumOf.values()].filter(({ before, after }) => before.length > 0 && after.length > 0);
    const shares = this.strata.map((one) => sum(SIDE_KEYS.map((side) => one[side].length / allRows[side].length)));
    const whole = sum(shares);
    this.strata.forEach((stratum, at) => (stratum.weight = shares[at]! / whole));
    this.rows = bySide((side) => allRows[side].filter((row) => this.stratumAt(row).weight > 0));
  }

  /** The matched requests of the smaller side. */
  get size(): number {
    return Math.min(this.rows.before.length, this.rows.after.length);
  }

  where(passes: (row: number) => unknown): Matching {
    return this.over(bySide((side) => this.allRows[side].filter(passes)));
  }

  over(rows: BySide<Rows>): Matching {
    return new Matching(rows, this.groupOf);
  }

  /** Each row's weight in its side's like-for-like mean, and 0 on the other side. They add up to 1. */
  weights(side: SideKey): Float64Array {
    const weights = new Float64Array(this.groupOf.length);
    for (const stratum of this.strata)
      for (const row of stratum[side]) weights[row] = stratum.weight / stratum[side].length;
    return weights;
  }

  /** After less before. The matching must not be empty. */
  difference(values: ArrayLike<number>): Difference {
    const means = bySide((side) => sum(this.strata.map((one) => one.weight * meanAt(one[side], values))));
    const { variance, degreesOfFreedom } = noiseOverTime(SIDE_KEYS.map((side) => this.series(side, values)));
    return { ms: means.after - means.before, standardError: Math.sqrt(variance), degreesOfFreedom, means };
  }

  /** The change in a count that not all requests record, where it is beyond noise and over `minShare` of it. */
  clearChange(values: ArrayLike<number>, minShare = 0.1, maxPValue = 0.01): Difference | null {
    const recorded = this.where((row) => !Number.isNaN(values[row]));
    if (recorded.size < MIN_REQUESTS) return null;
    const difference = recorded.difference(values);
    const isLarge = Math.abs(difference.ms) > minShare * Math.abs(difference.means.before);
    return isLarge && pValueOf(difference) < maxPValue ? difference : null;
  }

  /** For each matched row, that percentile of its group over both sides. */
  groupPercentiles(values: ArrayLike<number>, percent: number): (row: number) => number {
    const of = ({ before, after }: Stratum) =>
      percentileOfSorted(Float64Array.from([...before, ...after], (row) => values[row]!).sort(), percent);
    const known = new Map(this.strata.map((stratum) => [stratum, of(stratum)]));
    return (row) => known.get(this.stratumAt(row)) ?? NaN;
  }

  /** For each row, its group's mean on that side; NaN where the group has none there. */
  groupMeans(values: ArrayLike<number>, side: SideKey): (row: number) => number {
    const known = new Map(Array.from(this.stratumOf.values(), (stratum) => [stratum, meanAt(stratum[side], values)]));
    return (row) => known.get(this.stratumAt(row)) ?? NaN;
  }

  /** The values with the slowest tenth of each group cut back, so that a few outliers cannot drown a change. */
  clipped(values: ArrayLike<number>): Float64Array {
    const limitOf = this.groupPercentiles(values, 90);
    return column(values.length, (row) => Math.min(values[row]!, limitOf(row)));
  }

  /** A percentile of one side at the common mix. */
  percentile(values: ArrayLike<number>, side: SideKey, percent: number): number {
    const weights = this.weights(side);
    const rising = this.rows[side].toSorted((a, b) => values[a]! - values[b]!);
    let reached = 0;
    return values[rising.find((row) => (reached += weights[row]!) >= percent / 100) ?? rising.at(-1)!]!;
  }

  private stratumAt(row: number): Stratum {
    return this.stratumOf.get(this.groupOf[row]!)!;
  }

  private series(side: SideKey, values: ArrayLike<number>): Series {
    const ofStrata = this.strata.map(({ weight, before, after, [side]: rows }) => {
      // One request shows no spread, so it borrows its group's on the other side, or failing that the pair's own.
      const other = side === 'before' ? after : before;
      const source = rows.length > 1 ? rows : other.length > 1 ? other : [...rows, ...other];
      return {
        variance: (weight ** 2 * varianceAt(source, values)) / rows.length,
        degreesOfFreedom: source.length - 1,
      };
    });
    const centreOf = this.groupMeans(values, side);
    const influences = column(this.rows[side].length, (at) => {
      const row = this.rows[side][at]!;
      const stratum = this.stratumAt(row);
      return ((values[row]! - centreOf(row)) * stratum.weight) / stratum[side].length;
    });
    return { influences, independent: combined(ofStrata) };
  }
}
