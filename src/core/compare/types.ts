/** What a comparison is given, and what it says. */
import type { Headline } from '../diagnosis';
import type { Diagnosis } from '../diagnosis/types';
import type { Condition } from '../model/condition';
import type { Requests, Scope, SliceKey } from '../model/request';
import type { TraceSet } from '../requests/trace-set';
import type { Interval } from '../stats/distributions';
import type { BySide } from '../stats/sides';
import type { Text } from '../text/message';
import type { Phrase } from '../text/phrase';

export { bySide, otherSide, SIDE_KEYS, type BySide, type SideKey } from '../stats/sides';

/** Both sides may be parts of one set. */
export interface Side {
  readonly name: Text;
  readonly set: TraceSet;
  /** In the set's order. */
  readonly requests: Requests;
  /** Where a label's values made the sides: those that are on neither. */
  readonly leftOutValues?: readonly string[];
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
  | 'steps'
  | 'typical'
  | 'tail'
  | 'cohort'
  | 'mix'
  | 'steady'
  /** No interval of the comparison excludes zero. */
  | 'noise'
  /** Something moved, but a change past the threshold is neither shown nor ruled out. */
  | 'borderline'
  | 'too-few'
  | 'one-episode'
  | 'failures'
  | 'left-out'
  /** A new or slower step may hold the content back, after the last mark that is recorded. */
  | 'unseen-step'
  | 'not-recorded';

/** Of every interval of a comparison, in percent. */
export const CONFIDENCE = 99;

/** The one figure that the verdict rests on: after less before, like for like. */
export interface Effect {
  /** `steps`: the net change of the steps that moved. `typical`: the mean without outliers, or bursts. */
  readonly of: 'mean' | 'steps' | 'typical' | 'tail' | 'cohort';
  readonly ms: number;
  readonly intervalMs: Interval;
}

/** A step that differs between the sides. Its times are means for each request, like for like. */
export interface StepChange {
  readonly label: Text;
  readonly service: string | null;
  /** `parallel`: it now runs beside another step. `serial`: it did, and no longer does. */
  readonly change: 'added' | 'removed' | 'parallel' | 'serial' | 'slower' | 'faster';
  /** That other step. */
  readonly beside: Text | null;
  /** Its time in the wait; or its whole duration, where it comes after the first chunk. */
  readonly ms: BySide<number>;
  readonly changeMs: number;
  readonly intervalMs: Interval;
  /** It ends after the recorded wait does, and is no part of the change. */
  readonly afterFirstChunk: boolean;
  /** Nothing records that the content left without waiting for it. */
  readonly mayHoldContent: boolean;
}

/** Of the mean. Mix and like for like add up to the total. */
export interface Change {
  readonly scope: Scope;
  readonly totalMs: number;
  readonly mixMs: number;
  readonly likeForLikeMs: number;
  /** Of the like-for-like change. */
  readonly intervalMs: Interval;
}

export interface Figure {
  readonly statistic: 'mean' | 'p50' | 'p95';
  readonly ms: BySide<number>;
  /** Of the difference. Null where the requests are too few for one. */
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
  /** Null where the requests are too few for one. */
  readonly effect: Effect | null;
  /** The smallest change that counts: the larger of the two `thresholds`. */
  readonly thresholdMs: number | null;
  /** The largest first, and those after the first chunk last. */
  readonly steps: readonly StepChange[];
  /** What a reader must know before trusting the verdict. Each is in the diagnosis too. */
  readonly cautions: readonly Phrase[];
  /** The sides ran at the same time, so neighbouring requests were compared. */
  readonly isInterleaved: boolean;
  /** Some requests stand for more than others, as their sampler recorded. */
  readonly isWeighted: boolean;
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
