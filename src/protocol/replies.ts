/** What the backend sends to be drawn. No reply grows with the file, and none holds a private value. */
import type { Snippet } from '../core/diagnosis/types';
import type { Hypothesis } from '../core/diagnosis/types';
import type { Condition } from '../core/model/condition';
import type { Measure } from '../core/model/measure';
import type { AnsweringRule, MetricKey, Milestone, Scope, SliceKey } from '../core/model/request';
import type { TimelineMark, TimelineRow } from '../core/model/timeline';
import type { Sources } from '../core/model/sources';
import type { Input, InputFile, Problem } from '../core/store/types';
import type { Text } from '../core/text/message';
import type { Answer } from '../core/views/answer';
import { type Axis, type Bin } from '../core/views/axes';
import type { SeriesLine } from '../core/views/series';
import { type Bar, type BarPiece, type CohortBar } from '../core/views/bars';
import type { StepCost } from '../core/what-if';
import type { ColumnKey, FindingHandle, Range, Selection } from './view-state';

/** Which rows of a long list are asked for. */
export interface Window {
  readonly from: number;
  readonly count: number;
}

/** The rows that were asked for, out of `total`. */
export interface Rows<Row> {
  readonly total: number;
  readonly from: number;
  readonly rows: readonly Row[];
}

/** The first few of `total`. */
export interface Capped<Item> {
  readonly total: number;
  readonly items: readonly Item[];
}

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

/** All the requests in one small cell of a plot, drawn where the first of them is. */
export interface Dot {
  readonly x: number;
  readonly y: number;
  /** For a bounded figure: its maximum, or null if it has none. */
  readonly yMax?: number | null;
  readonly count: number;
  readonly selected: boolean;
  /** For a slow request, the slice that most exceeds its usual time. */
  readonly slice: SliceKey | null;
  /** `RequestRecord.index`. */
  readonly index: number;
}

export interface Plot {
  readonly scope: Scope;
  readonly requests: number;
  /** How many of them are drawn at a lower bound. */
  readonly bounded: number;
  readonly x: Axis;
  readonly y: Axis;
  readonly dots: readonly Dot[];
  readonly bins: readonly Bin[];
  /** Percentiles of equal stretches of time. */
  readonly trend: readonly { readonly range: Range; readonly p50Ms: number; readonly p95Ms: number }[];
  readonly budgetMs: number | null;
  /** Nobody set that budget. */
  readonly isGuideline: boolean;
  /** The budget's own scope, where that is narrower than what is plotted: a dot above its line may still meet it. */
  readonly budgetScope: Scope | null;
}

export interface SeriesView {
  /** The set has metrics, even if none of this time. */
  readonly isOpen: boolean;
  /** The means are null where no point was recorded then. */
  readonly lines: readonly (SeriesLine & { readonly mean: number | null; readonly selectedMean: number | null })[];
  /** Those that are drawn only when chosen. */
  readonly others: readonly Pick<SeriesLine, 'key' | 'title'>[];
}

export interface Column {
  readonly key: ColumnKey;
  readonly title: Text;
  readonly kind: 'text' | 'time' | 'count' | 'measure';
  readonly formula: Text | null;
}

export type Cell = string | number | Measure | null;

export interface RequestRow {
  readonly id: string;
  readonly name: string;
  readonly llm: boolean;
  readonly status: 'ok' | 'error' | 'cancelled';
  readonly cacheHit: boolean;
  readonly ttft: Measure;
  readonly scope: Scope;
  readonly cells: readonly Cell[];
  readonly bar: Bar;
}

export interface RequestTable extends Rows<RequestRow> {
  readonly columns: readonly Column[];
  /** How many have no model call, whether or not they are listed. Zero where none has one. */
  readonly others: number;
  readonly scope: Scope;
  /** The length of the longest bar. */
  readonly maxMs: number;
  /** First content is mostly unrecorded, so the order is by total time. */
  readonly byTotal: boolean;
  /** Every answer is spoken. */
  readonly isVoice: boolean;
}

export interface Waterfall {
  readonly id: string;
  readonly traceId: string | null;
  readonly ttft: Measure;
  readonly scope: Scope;
  readonly answeringRule: AnsweringRule | null;
  readonly isVoice: boolean;
  /** Its session, turn and rounds, where it has them. */
  readonly notes: readonly Text[];
  readonly bar: Bar;
  readonly marks: readonly TimelineMark[];
  /** From the earliest start to the last end: with remote spans placed in their callers, and as recorded. */
  readonly placedMs: Range;
  readonly recordedMs: Range;
  readonly shifted: boolean;
  /** One stripe for each of a few dozen bands of rows. */
  readonly minimap: readonly { readonly rangeMs: Range; readonly slice: SliceKey | null }[];
}

export interface WaterfallRow extends Omit<TimelineRow, 'row'> {
  readonly index: number;
  readonly hasChildren: boolean;
  readonly collapsed: boolean;
  /** More than 1 where this row stands for a run of like siblings, from the first start to the last end. */
  readonly repeats: number;
  readonly matches: boolean;
  /** The median duration of this step in other requests. */
  readonly usualMs: number | null;
  /** It took much longer than that, and all of it is part of the wait. */
  readonly isUnusual: boolean;
  /** Its own stretches of the ledger. */
  readonly critical: readonly { readonly rangeMs: Range; readonly slices: readonly SliceKey[] }[];
  readonly events: readonly { readonly name: Text; readonly atMs: number; readonly isLog: boolean }[];
}

export interface Field {
  readonly key: Text;
  /** Null where it is private: `reveal` gives it. */
  readonly value: string | null;
  readonly bytes: number | null;
}

/** Where on a span a field is: a number is the index of an event. */
export type FieldOwner = 'span' | 'resource' | number;

export interface CodeLocation {
  readonly path: string;
  readonly line: number | null;
}

export type SpanCorrection = 'answering-call' | 'answer-route' | 'model-call' | 'turn';

export interface SpanDetails {
  readonly row: WaterfallRow;
  readonly spanId: string;
  readonly fields: Capped<Field>;
  readonly resource: Capped<Field>;
  readonly events: Capped<{
    readonly name: Text;
    readonly offsetMs: number;
    readonly isLog: boolean;
    readonly fields: Capped<Field>;
    readonly canBeFirstContent: boolean;
  }>;
  readonly ledger: readonly BarPiece[];
  /** The file's name and line. The whole path stays in the backend until it is opened. */
  readonly source: string | null;
  /** What the user can say that this span is. */
  readonly corrections: readonly SpanCorrection[];
}

export interface CallTreeRow {
  /** Stands for the path of labels from the root. */
  readonly key: string;
  readonly depth: number;
  readonly name: Text;
  readonly service: string | null;
  readonly hasChildren: boolean;
  readonly collapsed: boolean;
  readonly slices: readonly SliceKey[];
  readonly requestShare: number;
  // Means over the requests that have it.
  readonly calls: number;
  readonly durationMs: number;
  readonly selfMs: number;
  // Means over all the requests, so that they add up.
  readonly ownCriticalMs: number;
  readonly criticalMs: number;
  /** The request in which it takes longest. */
  readonly worstRequestId: string;
}

export interface CallTree extends Rows<CallTreeRow> {
  readonly requests: number;
  /** Fewer than `requests` where the tree rests on an even sample. */
  readonly merged: number;
  readonly maxMs: number;
}

export interface Streaming {
  readonly requests: number;
  readonly metrics: readonly MetricRow[];
  /** The median, and the slowest 5% where there are enough answers to have one. */
  readonly tokensPerSecond: { readonly known: number; readonly p50: number; readonly p5: number | null } | null;
  readonly gaps: { readonly axis: Axis; readonly bins: readonly Bin[]; readonly requests: number } | null;
}

export interface ChunkLine {
  readonly seenAt: 'model-call' | 'server' | 'client';
  readonly evidence: string;
  readonly chunks: number;
  readonly lengthMs: number;
  /** Thinned where they are more than pixels. */
  readonly offsetsMs: readonly number[];
  readonly stallsMs: readonly Range[];
}

export interface RequestStream {
  readonly outputTokens: number | null;
  readonly metrics: readonly { readonly metric: MetricKey; readonly measure: Measure }[];
  readonly lines: readonly ChunkLine[];
  readonly isLoadTest: boolean;
}

export interface SourcesView extends Omit<Sources, 'clockOffsets'> {
  readonly counts: Input['counts'];
  readonly requests: number;
  readonly modelRequests: number;
  readonly files: Capped<InputFile>;
  readonly problems: Capped<Problem>;
  readonly clockOffsets: Capped<Sources['clockOffsets'][number]>;
}

export interface FindingView {
  readonly id: string;
  readonly title: Text | null;
  readonly text: Text;
  readonly snippet: Snippet | null;
  readonly requests: { readonly count: number; readonly handle: FindingHandle } | null;
}

export interface HypothesisView
  extends
    FindingView,
    Pick<
      Hypothesis,
      'question' | 'cause' | 'subject' | 'slices' | 'explainsMs' | 'intervalMs' | 'confidence' | 'strength'
    > {
  readonly evidenceFor: readonly FindingView[];
  readonly evidenceAgainst: readonly FindingView[];
}

export interface DiagnosisView {
  readonly observations: readonly FindingView[];
  readonly hypotheses: readonly HypothesisView[];
  readonly missingEvidence: readonly FindingView[];
  readonly experiments: readonly FindingView[];
  readonly risks: readonly FindingView[];
}

export interface Completion {
  readonly label: string;
  readonly detail: Text;
  /** The whole filter up to the caret, once this is taken. */
  readonly text: string;
}
