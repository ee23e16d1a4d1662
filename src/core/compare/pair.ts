/** The two sides as one sample, the earlier side's rows first, so that the diagnosis rules can read both. */
import { Sample, type Traffic } from '../diagnosis/sample';
import type { QueueEstimate } from '../diagnosis/series/engine-queue';
import type { Series } from '../model/series';
import { overlaps, stretchOf } from '../series/overlap';
import type { RequestRecord, Requests, Scope } from '../model/request';
import { column } from '../stats/moments';
import { median } from '../stats/percentile';
import { sessionsOf, type Clusters } from '../stats/units';
import { revised } from './revised';
import { bySide, SIDE_KEYS, type BySide, type Side, type SideKey } from './types';

/** A finding's request numbers run through the earlier side's set, and on through the later side's. */
export const numbered = (sides: BySide<Side>): BySide<Requests> => ({
  before: sides.before.requests,
  after: sides.after.requests.map((request) =>
    revised(request, { index: request.index + sides.before.set.requests.length }),
  ),
});

/** The request that a finding's number stands for, as its own set has it. */
export function locate(sides: BySide<Side>, number: number): { side: SideKey; request: RequestRecord } {
  const offset = sides.before.set.requests.length;
  const side = number < offset ? 'before' : 'after';
  return { side, request: sides[side].set.requests[side === 'before' ? number : number - offset]! };
}

export class Pair extends Sample {
  readonly rows: BySide<number[]>;

  /** The later side's settings hold for both. */
  constructor(
    readonly sides: BySide<Requests>,
    scope: Scope,
    private readonly traffics: BySide<Traffic>,
  ) {
    super([...sides.before, ...sides.after], scope, traffics.after);
    this.rows = bySide((side) => this.rowsWhere((row) => this.sideOf(row) === side));
  }

  sideOf(row: number): SideKey {
    return row < this.sides.before.length ? 'before' : 'after';
  }

  get sessions(): Clusters | null {
    return this.once('sessions', () => sessionsOf(this.requests));
  }

  /** One side's part of a column. */
  half(values: Float64Array, side: SideKey): Float64Array {
    return side === 'before' ? values.subarray(0, this.sides.before.length) : values.subarray(this.sides.before.length);
  }

  override get inFlight(): Float64Array {
    return this.sideBySide('inFlight');
  }

  override get arrivals(): Float64Array {
    return this.sideBySide('arrivals');
  }

  /** Where each side has metrics of its own, only their times can tell whose a point is. */
  override get series(): readonly Series[] {
    if (this.traffics.before.series === this.traffics.after.series) return super.series;
    return this.once('seriesOfBoth', () => {
      const [before, after] = SIDE_KEYS.map((side) => this.sampleOf(side).series);
      const stretch = stretchOf(this.sides.after);
      const areApart = stretch && !before!.some((one) => overlaps(one, stretch));
      return areApart && before!.length > 0 && after!.length > 0 ? [...before!, ...after!] : [];
    });
  }

  get hasUnusedSeries(): boolean {
    return this.series.length === 0 && SIDE_KEYS.some((side) => this.sampleOf(side).series.length > 0);
  }

  /** Its mean is the later side's. */
  override get engineQueue(): QueueEstimate | null {
    return this.once('engineQueue', () => {
      const [before, after] = SIDE_KEYS.map((side) => this.sampleOf(side).engineQueue);
      return before && after ? { ...after, queuedMs: this.joined(before.queuedMs, after.queuedMs) } : null;
    });
  }

  private sampleOf(side: SideKey): Sample {
    return this.once(side, () => new Sample(this.sides[side], this.scope, this.traffics[side]));
  }

  private joined(before: Float64Array, after: Float64Array): Float64Array {
    return column(this.requests.length, (row) => before[row] ?? after[row - before.length]!);
  }

  /** Two recordings may overlap in time without having shared a server. */
  private sideBySide(figure: 'inFlight' | 'arrivals'): Float64Array {
    return this.once(figure, () => this.joined(this.sampleOf('before')[figure], this.sampleOf('after')[figure]));
  }
}

export const paceOf = (pair: Pair): Float64Array =>
  pair.column((request) => (request.status === 'ok' ? request.metric('timePerOutputToken').ms : null));

/** The median length of an answer, in tokens. */
export const usualLengthOf = ({ requests }: Pair): number =>
  median(requests.flatMap(({ outputTokens }) => outputTokens ?? [])) || 1;
