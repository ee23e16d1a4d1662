/** The first screen of a set. */
import type { Condition } from '../../core/model/condition';
import type { Measure } from '../../core/model/measure';
import type { MetricKey, Milestone, Scope, SliceKey } from '../../core/model/request';
import type { Text } from '../../core/text/message';
import type { Answer } from '../../core/views/answer';
import type { Bar, CohortBar } from '../../core/views/bars';
import type { StepCost } from '../../core/what-if';
import type { Range, Selection } from '../view-state';
import type { Capped } from './lists';

export interface MetricRow {
  readonly metric: MetricKey;
  readonly known: number;
  /** Of the known figures, those that are more than bounds. */
  readonly exact: number;
  readonly p50: Measure;
  readonly p95: Measure;
}

export interface Counts {
  readonly all: number;
  readonly filtered: number;
  /** Left out only because their figure is a bound, or unknown. */
  readonly mayMatch: number;
  readonly selected: number | null;
  readonly simulated: boolean;
  /** Some request's final answer is not its first content. */
  readonly hasTwoMilestones: boolean;
  readonly corrections: readonly Text[];
  /** Which part of the traces was read. Empty for all of them. */
  readonly excerpt: readonly Text[];
  readonly problems: number;
  readonly filterError: Text | null;
  /** The request to show: the one asked for while it is among these, else the slowest. */
  readonly requestId: string | null;
}

export interface Overview {
  readonly headline: Text;
  /** Where that one's figures differ. */
  readonly otherMilestone: Milestone | null;
  readonly detail: readonly { readonly text: Text; readonly selects: Selection | null }[];
  readonly scope: Scope;
  readonly requests: number;
  /** Those that the figures leave out. */
  readonly uncounted: number;
  readonly lacksFirstContent: boolean;
  readonly hasStartTimes: boolean;
  /** There is then no application to record more in. */
  readonly isLoadTest: boolean;
  readonly cohorts: readonly CohortBar[];
  readonly unknownSlices: readonly SliceKey[];
  readonly metrics: readonly MetricRow[];
  /** The model call's first token, estimated where it is not recorded. */
  readonly estimate: { readonly ms: number; readonly intervalMs: Range } | null;
}

/** A request, and one of its waterfall's rows. */
export interface SpanPlace {
  readonly requestId: string;
  readonly index: number | null;
}

export interface IncidentView {
  /** One that goes on has no end. */
  readonly fromEpochMs: number;
  readonly untilEpochMs: number | null;
  readonly mark: Text;
  /** Of the step that slowed. */
  readonly name: Text;
  /** That step, in a typical request during it. */
  readonly suspect: SpanPlace;
}

/** What the first screen says once the diagnosis is done. */
export interface Summary extends Pick<Answer, 'title' | 'why' | 'toTry' | 'change' | 'bars'> {
  /** The largest first. The title and the bars are about that one. */
  readonly incidents: readonly IncidentView[];
  /** Requests that stand for many. */
  readonly examples: readonly { readonly name: Text; readonly requestId: string }[];
}

export interface StepRow extends Pick<StepCost, 'label' | 'name' | 'service' | 'slices' | 'savedMsIfFree'> {
  readonly p50Ms: number;
  readonly p95Ms: number;
  readonly note: Text | null;
}

export interface StepTable {
  readonly rows: readonly StepRow[];
  /** Says how many are left out. */
  readonly rest: Text | null;
}

export interface Group {
  readonly value: string | null;
  readonly requests: number;
  readonly p50: Measure;
  readonly p95: Measure;
  readonly bar: Bar;
}

export interface RankingView extends Capped<RankRow> {
  readonly percentile: number;
  /** How they were ranked. */
  readonly note: Text;
}

/** Its figures are in words, since one that falls on a failure is no number. */
export interface RankRow {
  readonly value: string | null;
  /** Null where the requests are too few to tell. */
  readonly rank: number | null;
  readonly failed: number;
  readonly figure: Text;
  readonly interval: Text;
}

export interface BudgetRow {
  readonly metric: MetricKey;
  readonly percentile: number;
  readonly limitMs: number;
  readonly where: readonly Condition[];
  readonly whereText: string;
  readonly toDecide: Text | null;
  readonly actual: Measure;
  readonly result: 'met' | 'broken' | 'undecided';
  readonly hours: { readonly total: number; readonly broken: number };
}
