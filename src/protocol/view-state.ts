/** What the user chose. All of it describes and none of it points into memory, so it outlives a new reading of the files. */
import type { BySide } from '../core/compare/types';
import type { Condition } from '../core/model/condition';
import type { MetricKey, Milestone } from '../core/model/request';
import type { Excerpt } from '../core/model/excerpt';

import type { Range } from '../core/views/axes';
import type { Change, Target } from '../core/what-if';

export type { Range };

export type PlotKey = 'time' | 'distribution' | 'inputTokens' | 'inFlight' | 'stalls' | 'tokenTime';

/** A finding's requests stay in the backend. This names them: the diagnosis that it is in, and its place there. */
export interface FindingHandle {
  readonly subject: Subject;
  readonly key: string;
}

export type Selection =
  | { readonly kind: 'region'; readonly plot: PlotKey; readonly x: Range; readonly y: Range | null }
  | { readonly kind: 'cohort'; readonly cohort: 'typical' | 'slow' }
  | { readonly kind: 'percentile'; readonly metric: MetricKey; readonly percentile: number }
  /** `rank` is its place among the set's incidents. */
  | { readonly kind: 'incident'; readonly rank: number; readonly side: 'before' | 'during'; readonly title: string }
  | { readonly kind: 'over-budget' }
  | {
      readonly kind: 'over';
      readonly metric: MetricKey;
      readonly limitMs: number;
      readonly where: readonly Condition[];
    }
  | { readonly kind: 'group'; readonly key: string; readonly value: string | null }
  | { readonly kind: 'finding'; readonly handle: FindingHandle; readonly title: string };

/** The requests behind a finding about a request or a selection. The table lists them, and that subject stays. */
export type Listed = Extract<Selection, { kind: 'finding' }>;

/** One of the backend's sets, with its waits up to a milestone: the first content, where none is given. */
export interface SetRef {
  readonly set: string;
  readonly milestone?: Milestone;
}

/** The requests of a set that pass a filter, and those selected among them. */
export interface Subset extends SetRef {
  readonly filter: string;
  readonly selection: Selection | null;
}

export interface RequestRef extends SetRef {
  readonly id: string;
}

/** What a diagnosis is about. A subset with a selection is explained against the rest. */
export type Subject = ({ readonly kind: 'subset' } & Subset) | ({ readonly kind: 'request' } & RequestRef);

/** A metric, a field such as `inputTokens`, or `label:` and a label's key. */
export type ColumnKey = string;

export interface Sort {
  readonly column: ColumnKey;
  readonly descending: boolean;
}

/** Which rows of a waterfall show. Rows are named by their index in the timeline. */
export interface RowOptions {
  readonly search: string;
  readonly criticalOnly: boolean;
  readonly collapsed: readonly number[];
  /** The first rows of the runs of repeated siblings that were opened. */
  readonly unfolded: readonly number[];
}

export interface WaterfallState extends RowOptions {
  /** The request that the rows and the zoom belong to. */
  readonly requestId: string | null;
  readonly extent: 'first-content' | 'whole';
  readonly zoomMs: Range | null;
  readonly placeClocks: boolean;
  readonly selectedRow: number | null;
}

/** The requests behind a figure, on both sides. */
export type Behind = { readonly title: string } & (
  | { readonly kind: 'all' | 'failed' }
  | { readonly kind: 'percentile'; readonly percentile: number }
  | { readonly kind: 'metric'; readonly metric: 'timePerOutputToken' | 'total' }
  | { readonly kind: 'group'; readonly where: readonly Condition[] }
  | { readonly kind: 'part'; readonly label: string; readonly service: string | null }
  | { readonly kind: 'finding'; readonly key: string }
);

export type ComparisonTab = 'summary' | 'diagnosis' | 'groups' | 'callTree' | 'requests';

export interface ComparisonState {
  readonly swapped: boolean;
  /** Null leaves the choice to the data. */
  readonly groupBy: readonly string[] | null;
  readonly tab: ComparisonTab;
  readonly behind: Behind | null;
  /** Null follows a typical one of those listed. */
  readonly requestIds: BySide<string | null>;
  readonly waterfalls: BySide<WaterfallState>;
}

/** A change in the what-if tab's list. */
export interface Trial {
  readonly change: Change;
  readonly isOn: boolean;
}

export interface WhatIfState {
  readonly trials: readonly Trial[];
  readonly target: Target | null;
  /** The changes are those that the backend finds for the target, until the user edits one. */
  readonly isSeeking: boolean;
}

export type Tab = 'overview' | 'requests' | 'whatIf' | 'callTree' | 'streaming' | 'sources' | 'diagnosis';

export interface ViewState {
  readonly tab: Tab;
  readonly milestone: Milestone;
  readonly filter: string;
  readonly selection: Selection | null;
  readonly listed: Listed | null;
  /** The table also lists the requests with no model call. */
  readonly listsAll: boolean;
  /** Null follows the slowest request. */
  readonly requestId: string | null;
  readonly groupBy: string | null;
  readonly plot: PlotKey;
  /** A metric to draw under the plot over time, besides those that matter. */
  readonly chosenSeries?: string | null;
  readonly sort: Sort;
  /** Null leaves the choice to the data. */
  readonly columns: readonly ColumnKey[] | null;
  readonly diagnosisOf: 'set' | 'selection' | 'request';
  readonly showBudgets: boolean;
  readonly waterfall: WaterfallState;
  /** Keys of the call tree's rows. */
  readonly collapsedSteps: readonly string[];
  readonly whatIf: WhatIfState;
  /** The part of the traces that is read. The page only keeps it, for when the window is restored. */
  readonly excerpt?: Excerpt;
  /** A comparison's page shares the filter and the milestone, and keeps all else here. */
  readonly comparison?: ComparisonState;
}

/** A place in the page that a command brings into view. */
export type Landmark = 'diagnosis' | 'missing-evidence' | 'budgets' | 'groups' | 'waterfall';

/** The set of a page that shows only one. */
export const MAIN_SET = 'main';

export const SLOWEST_FIRST: Sort = { column: 'ttft', descending: true };

export const INITIAL_WATERFALL: WaterfallState = {
  requestId: null,
  extent: 'first-content',
  zoomMs: null,
  placeClocks: true,
  selectedRow: null,
  search: '',
  criticalOnly: false,
  collapsed: [],
  unfolded: [],
};

export const INITIAL_COMPARISON: ComparisonState = {
  tab: 'summary',
  swapped: false,
  groupBy: null,
  behind: null,
  requestIds: { before: null, after: null },
  waterfalls: { before: INITIAL_WATERFALL, after: INITIAL_WATERFALL },
};

export const comparisonOf = (view: ViewState): ComparisonState => ({ ...INITIAL_COMPARISON, ...view.comparison });

export const INITIAL_VIEW: ViewState = {
  tab: 'overview',
  milestone: 'first-content',
  filter: '',
  selection: null,
  listed: null,
  listsAll: false,
  requestId: null,
  groupBy: null,
  plot: 'time',
  sort: SLOWEST_FIRST,
  columns: null,
  diagnosisOf: 'set',
  showBudgets: false,
  waterfall: INITIAL_WATERFALL,
  collapsedSteps: [],
  whatIf: { trials: [], target: null, isSeeking: false },
};

export const subsetOf = ({ milestone, filter, selection }: ViewState): Subset => ({
  set: MAIN_SET,
  milestone,
  filter,
  selection,
});

export const countsIn = (view: ViewState) => ({ ...subsetOf(view), requestId: view.requestId, listed: view.listed });

/** Opens the what-if tab on this one change. Earlier ones stay in its list, turned off. */
export function trying(change: Change, { whatIf }: ViewState): Partial<ViewState> {
  const earlier = whatIf.trials.filter((trial) => topicOf(trial.change) !== topicOf(change));
  const trials = [{ change, isOn: true }, ...earlier.map((trial) => ({ ...trial, isOn: false }))];
  return { tab: 'whatIf', whatIf: { ...whatIf, trials, isSeeking: false } };
}

/** Changes with one topic are settings of the same thing, so the list holds only one of them. */
export function topicOf(change: Change): string {
  if (change.type === 'input-tokens') return change.type;
  return JSON.stringify(change.type === 'parallel' ? change.steps : change.step);
}

export const requestIn = ({ milestone }: ViewState, id: string): RequestRef => ({ set: MAIN_SET, milestone, id });

/** A selection, a zoom and a waterfall's rows are of one milestone's figures, so they start again. */
export function switchingTo(milestone: Milestone, view: ViewState): Partial<ViewState> {
  const comparison = view.comparison && { ...view.comparison, behind: null, waterfalls: INITIAL_COMPARISON.waterfalls };
  return { milestone, selection: null, listed: null, waterfall: { ...view.waterfall, requestId: null }, comparison };
}

/** What the diagnosis panel is about, given the request on show. It falls back on the set. */
export function subjectOf(view: ViewState, requestId: string | null): Subject {
  if (view.diagnosisOf === 'request' && requestId !== null) return { kind: 'request', ...requestIn(view, requestId) };
  return { kind: 'subset', ...subsetOf(view), selection: view.diagnosisOf === 'selection' ? view.selection : null };
}
