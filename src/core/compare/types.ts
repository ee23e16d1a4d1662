/** What a comparison is given, and what it says. */
import type { Headline } from '../diagnosis';
import type { Diagnosis } from '../diagnosis/types';
import type { Condition } from '../model/condition';
import type { RequestRecord, Scope, SliceKey } from '../model/request';
import type { TraceSet } from '../requests/trace-set';
import type { Interval } from '../stats/distributions';
import type { BySide } from '../stats/sides';
import type { Text } from '../text/message';

export { bySide, SIDE_KEYS, type BySide, type SideKey } from '../stats/sides';

export type Requests = readonly RequestRecord[];

/** Both sides may be parts of one set. */
export interface Side {
  readonly name: Text;
  readonly set: TraceSet;
  /** In the set's order. */
  readonly requests: Requests;
}

export interface Thresholds {
  readonly minChangeMs: number;
  readonly minChangePercent: number;
}

/** What is left out comes from the `compare` settings of the later side. */
export interface CompareOptions extends Partial<Thresholds> {
  /** Labels that make the like-for-like groups. An empty list makes one group. */
  readonly groupBy?: readonly string[];
}

export type Verdict = 'regressed' | 'improved' | 'mix-shift' | 'unchanged' | 'inconclusive';

/** The test that decided a verdict, or why none could. */
export type Reason =
  | 'mean'
  | 'typical'
  | 'tail'
  | 'cohort'
  | 'mix'
  | 'steady'
  | 'noise'
  | 'too-few'
  | 'one-episode'
  | 'failures'
  | 'left-out'
  | 'not-recorded';

/** Of the mean. Mix and like for like add up to the total. */
export interface Change {
  readonly scope: Scope;
  readonly totalMs: number;
  readonly mixMs: number;
  readonly likeForLikeMs: number;
  /** 99%, of the like-for-like change. */
  readonly intervalMs: Interval;
}

export interface Figure {
  readonly statistic: 'mean' | 'p50' | 'p95';
  readonly ms: BySide<number>;
  /** 95%, of the difference. Null where the requests are too few for one. */
  readonly intervalMs: Interval | null;
}

/** One step's, or one service's, share of the like-for-like change. They add up to it. */
export interface PartChange {
  /** Null for the smaller ones together. */
  readonly part: string | null;
  readonly label: Text;
  readonly service: string | null;
  readonly slices: readonly SliceKey[];
  readonly ms: number;
  /** 95%. */
  readonly intervalMs: Interval;
  readonly withinNoise: boolean;
  /** Its columns in the pair's step table. */
  readonly stepIds: readonly number[];
}

export interface GroupFigures {
  readonly requests: number;
  readonly share: number;
  readonly meanMs: number;
  readonly p50Ms: number;
  readonly p95Ms: number;
}

/** A side without the group is null. */
export interface GroupChange extends BySide<GroupFigures | null> {
  readonly name: Text;
  readonly where: readonly Condition[];
}

export interface FairnessCheck {
  readonly id: string;
  readonly title: Text;
  readonly status: 'same' | 'differs' | 'unknown';
  readonly values: BySide<Text | null>;
}

/** A verdict on a figure other than the first token. */
export interface OtherChange {
  readonly verdict: Verdict;
  /** The means as recorded; null where a side does not record it. */
  readonly ms: BySide<number> | null;
}

export interface Comparison {
  readonly verdict: Verdict;
  readonly reason: Reason;
  /** How many more requests a side would probably settle an inconclusive verdict. */
  readonly moreRequests: number | null;
  readonly others: Readonly<Record<'timePerOutputToken' | 'total', OtherChange>>;
  /** The first token or the output speed regressed, or total time did for a reason other than longer answers. */
  readonly hasRegression: boolean;
  readonly headline: Headline;
  readonly change: Change | null;
  /** The figures end where one side's knowledge does, short of the scope's end. */
  readonly isLowerBound: boolean;
  readonly thresholds: Thresholds;
  /** The requests that the figures rest on. */
  readonly counts: BySide<number>;
  readonly figures: readonly Figure[];
  readonly parts: readonly PartChange[];
  readonly groupBy: readonly string[];
  /** The largest first. */
  readonly groups: readonly GroupChange[];
  readonly fairness: readonly FairnessCheck[];
  /** Its findings number the requests of both sides in one sequence: see `locate`. */
  readonly diagnosis: Diagnosis;
}
