/**
 * Like against like: the change within groups, each weighted by the mean of its shares of the two sides (Kitagawa).
 * A group that one side lacks has no change of its own, so it gets no weight. Where the sides ran at the same time,
 * each group is compared within blocks of time, as a regression with a level for each block would.
 */
import { cached } from '../lists';
import type { RequestRecord } from '../model/request';
import { pValueOf, type Estimate } from './distributions';
import { estimateOf, MIN_REQUESTS, Series, unshrunk } from './estimator';
import { column, sum } from './moments';
import { precisionOf, ranTogether, sharedBlocks } from './overlap';
import { weightedPercentiles } from './percentile';
import { bySide, otherSide, SIDE_KEYS, type BySide, type SideKey } from './sides';

export interface Difference extends Estimate {
  readonly means: BySide<number>;
}

/** Rows of the design, in rising order. */
type Rows = readonly number[];

/** Each list has an entry for each row. The earlier side's rows come first, and each side's are in time order. */
export interface Design {
  readonly requests: readonly RequestRecord[];
  /** NaN where there is none. */
  readonly timesMs: Float64Array;
  readonly weights: Float64Array;
  readonly groupOf: ArrayLike<number>;
  /** A lasting change inside one side, from this row on. It is a fact about the service, and does not count as noise. */
  readonly lastingChange?: { readonly side: SideKey; readonly row: number };
}

interface Group extends BySide<number[]> {
  /** Its part of the like-for-like change. */
  share: number;
}

/** Requests that are compared directly: a group, or one block of time in it. */
interface Stratum extends BySide<Rows> {
  readonly group: Group;
  /** Its part of its group's change. */
  readonly share: number;
  /** The sum of its requests' weights. */
  readonly totals: BySide<number>;
}

/** A request in a series. */
interface Member {
  readonly row: number;
  readonly side: SideKey;
  readonly stratum: number;
  /** Its part of its side's like-for-like mean. */
  readonly share: number;
  readonly leverage: number;
  /** Numbers its side of its group. */
  readonly cell: number;
  /** That is one request, or one session of several. It shows no spread, so its error is how its group differs from the rest. */
  readonly isAlone: boolean;
}

export class Matching {
  /** The rows of the groups that both sides have. */
  readonly rows: BySide<Rows>;
  /** The sides ran at the same time. */
  readonly isInterleaved: boolean;
  private readonly groups = new Map<number, Group>();
  private readonly strata: readonly Stratum[];
  private cachedUngrouped?: Matching;
  private cachedSeries?: readonly { members: Member[]; series: Series }[];

  constructor(
    readonly allRows: BySide<Rows>,
    readonly design: Design,
  ) {
    for (const side of SIDE_KEYS)
      for (const row of allRows[side])
        cached(this.groups, design.groupOf[row]!, () => ({ before: [], after: [], share: 0 }))[side].push(row);
    const matched = [...this.groups.values()].filter(({ before, after }) => before.length > 0 && after.length > 0);
    const totals = bySide((side) => this.totalOf(allRows[side]));
    const shares = matched.map((group) => sum(SIDE_KEYS.map((side) => this.totalOf(group[side]) / totals[side])));
    const whole = sum(shares);
    matched.forEach((group, at) => (group.share = shares[at]! / whole));
    this.rows = bySide((side) => allRows[side].filter((row) => this.groupAt(row).share > 0));
    this.isInterleaved = matched.length > 0 && ranTogether(this.rows, design.timesMs);
    this.strata = matched.flatMap((group) => this.strataOf(group));
  }

  /** The matched requests of the smaller side. */
  get size(): number {
    return Math.min(this.rows.before.length, this.rows.after.length);
  }

  where(passes: (row: number) => unknown): Matching {
    const rows = bySide((side) => this.allRows[side].filter(passes));
    return SIDE_KEYS.every((side) => rows[side].length === this.allRows[side].length) ? this : this.over(rows);
  }

  over(rows: BySide<Rows>): Matching {
    return new Matching(rows, this.design);
  }

  /** All requests as one group. */
  get ungrouped(): Matching {
    if (this.groups.size === 1) return this;
    this.cachedUngrouped ??= new Matching(this.allRows, {
      ...this.design,
      groupOf: new Uint8Array(this.design.requests.length),
    });
    return this.cachedUngrouped;
  }

  /** Each row's weight in its side's like-for-like mean, and 0 on the other side. They add up to 1. */
  weights(side: SideKey): Float64Array {
    const weights = new Float64Array(this.design.requests.length);
    for (const { members } of this.series)
      for (const member of members) if (member.side === side) weights[member.row] = member.share;
    return weights;
  }

  /** The weighted mean of some rows, as they were recorded. NaN for none. */
  meanAt(rows: Rows, values: ArrayLike<number>): number {
    const { weights } = this.design;
    return rows.reduce((ms, row) => ms + values[row]! * weights[row]!, 0) / this.totalOf(rows);
  }

  /** After less before. The matching must not be empty. */
  difference(values: ArrayLike<number>): Difference {
    const means = bySide((side) =>
      sum(this.strata.map((one) => one.group.share * one.share * this.meanAt(one[side], values))),
    );
    const ms = means.after - means.before;
    const levelled = this.withoutLastingChange(values);
    const fitted = this.fit(levelled);
    const parts = this.series.map(({ members, series }) =>
      series.noise(
        column(members.length, (at) => {
          const { row, side, stratum, leverage, isAlone } = members[at]!;
          if (isAlone) {
            const { share } = this.strata[stratum]!.group;
            const distanceMs = levelled[row]! - fitted[stratum]![otherSide(side)];
            return share < 1 ? (distanceMs - (side === 'after' ? ms : -ms)) / (1 - share) : distanceMs;
          }
          return unshrunk(levelled[row]! - fitted[stratum]![side], leverage);
        }),
      ),
    );
    return { ...estimateOf(ms, parts), means };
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
    const of = ({ before, after, share }: Group) =>
      share > 0 ? percentileAt(before.concat(after), values, this.design.weights, percent) : NaN;
    const known = new Map(Array.from(this.groups.values(), (group) => [group, of(group)]));
    return (row) => known.get(this.groupAt(row)) ?? NaN;
  }

  /** For each row, its group's mean on that side; NaN where the group has none there. */
  groupMeans(values: ArrayLike<number>, side: SideKey): (row: number) => number {
    const known = new Map(Array.from(this.groups.values(), (group) => [group, this.meanAt(group[side], values)]));
    return (row) => known.get(this.groupAt(row)) ?? NaN;
  }

  /** The values with the slowest tenth of each group cut back, so that a few outliers cannot drown a change. */
  clipped(values: ArrayLike<number>): Float64Array {
    const limitOf = this.groupPercentiles(values, 90);
    return column(values.length, (row) => Math.min(values[row]!, limitOf(row)));
  }

  /** A percentile of one side at the common mix. */
  percentile(values: ArrayLike<number>, side: SideKey, percent: number): number {
    return percentileAt(this.rows[side], values, this.weights(side), percent);
  }

  private groupAt(row: number): Group {
    return this.groups.get(this.design.groupOf[row]!)!;
  }

  private totalOf(rows: Rows): number {
    return rows.reduce((total, row) => total + this.design.weights[row]!, 0);
  }

  /** Of the heaviest request to the lightest, on the side where they differ more. */
  private weightRatioOf(group: Group): number {
    const ratios = SIDE_KEYS.map((side) => {
      const weights = group[side].map((row) => this.design.weights[row]!);
      return weights.reduce((a, b) => Math.max(a, b)) / weights.reduce((a, b) => Math.min(a, b));
    });
    return Math.max(...ratios);
  }

  private strataOf(group: Group): Stratum[] {
    const blocks = (this.isInterleaved && sharedBlocks(group, this.design.timesMs, this.weightRatioOf(group))) || [
      group,
    ];
    const totals = blocks.map((block) => bySide((side) => this.totalOf(block[side])));
    // A side that was sampled throughout is no more precise for standing for more requests.
    const scale = bySide((side) => group[side].length / this.totalOf(group[side]));
    const precisions = totals.map(({ before, after }) => precisionOf(before * scale.before, after * scale.after));
    const whole = sum(precisions);
    return blocks.map(({ before, after }, at) => ({
      before,
      after,
      group,
      share: precisions[at]! / whole,
      totals: totals[at]!,
    }));
  }

  /** Sides that ran together are one series, in which what a block's requests share cancels. */
  private get series() {
    if (this.cachedSeries) return this.cachedSeries;
    const { requests, timesMs, weights } = this.design;
    const membersOf = (side: SideKey) => {
      const areOne = (rows: Rows) =>
        rows.every(
          (row, at) =>
            at === 0 || (requests[row]!.session !== null && requests[row]!.session === requests[rows[0]!]!.session),
        );
      const hasOneSession = areOne(this.rows[side]);
      const cells = new Map(
        Array.from(this.groups.values(), (group, at) => [
          group,
          {
            cell: 2 * at + SIDE_KEYS.indexOf(side),
            isAlone: group[side].length === 1 || (!hasOneSession && areOne(group[side])),
          },
        ]),
      );
      return this.strata.flatMap(({ group, share, totals, before, after, [side]: rows }, stratum) => {
        const sideShare = rows.length / (before.length + after.length);
        return rows.map((row): Member => {
          const own = weights[row]! / totals[side];
          const leverage = own * (sideShare + (1 - sideShare) * share);
          return { row, side, stratum, share: group.share * share * own, leverage, ...cells.get(group)! };
        });
      });
    };
    const lists = this.isInterleaved
      ? [SIDE_KEYS.flatMap(membersOf).sort((a, b) => timesMs[a.row]! - timesMs[b.row]!)]
      : SIDE_KEYS.map((side) => membersOf(side).sort((a, b) => a.row - b.row));
    return (this.cachedSeries = lists.map((members) => ({
      members,
      series: new Series(
        members.map(({ row }) => requests[row]!),
        column(members.length, (at) => members[at]!.share * (members[at]!.side === 'after' ? 1 : -1)),
        { codes: Int32Array.from(members, ({ cell }) => cell), count: 2 * this.groups.size },
      ),
    })));
  }

  /** What each stratum's sides would be, if each group had one change and each stratum its own level. */
  private fit(values: ArrayLike<number>): BySide<number>[] {
    const means = this.strata.map((stratum) => bySide((side) => this.meanAt(stratum[side], values)));
    const changes = new Map<Group, number>();
    this.strata.forEach(({ group, share }, at) =>
      changes.set(group, (changes.get(group) ?? 0) + share * (means[at]!.after - means[at]!.before)),
    );
    return this.strata.map(({ group, before, after }, at) => {
      const changeMs = changes.get(group)!;
      const levelMs =
        (before.length * means[at]!.before + after.length * (means[at]!.after - changeMs)) /
        (before.length + after.length);
      return { before: levelMs, after: levelMs + changeMs };
    });
  }

  private withoutLastingChange(values: ArrayLike<number>): ArrayLike<number> {
    const change = this.design.lastingChange;
    if (!change) return values;
    const rows = this.rows[change.side];
    const [earlier, later] = [rows.filter((row) => row < change.row), rows.filter((row) => row >= change.row)];
    const jumpMs = this.meanAt(later, values) - this.meanAt(earlier, values) || 0;
    const levelled = Float64Array.from(values);
    for (const row of later) levelled[row]! -= jumpMs;
    return levelled;
  }
}

function percentileAt(rows: Rows, values: ArrayLike<number>, weights: Float64Array, percent: number): number {
  const at = (list: ArrayLike<number>) => column(rows.length, (place) => list[rows[place]!]!);
  return weightedPercentiles(at(values), at(weights), [percent])[0]!;
}
