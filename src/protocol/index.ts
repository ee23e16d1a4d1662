/**
 * Every message between the webview, the extension host and the backend's process, as maps from a request to its reply.
 *
 *     webview ── HostCalls ──▶ extension host ── BackendCalls ──▶ backend
 *             ◀─ PageCalls ──
 */
import type { Thresholds } from '../core/compare/types';
import type { Config, SpanMeaning } from '../core/config/schema';
import type { Excerpt } from '../core/model/excerpt';
import type { ProbeName } from '../core/model/probes';
import { type Text, type Bundle } from '../core/text/message';
import type { Params, Reply } from './channel';
import type { ComparisonQueries, PairRef, PairSource, ShownRequests } from './comparison';
import type { EvidenceCalls } from './evidence';
import type { PullCalls } from './pull';
import type { RecordingCalls } from './recording';
import type { Sweep } from '../core/views/sweep';
import type * as R from './replies';
import type { Window } from './replies';
import type {
  ColumnKey,
  Landmark,
  Listed,
  PlotKey,
  RequestRef,
  RowOptions,
  Sort,
  Subject,
  Subset,
  ViewState,
} from './view-state';
import type { WhatIfQueries } from './what-if';

/** One row of a request's waterfall. */
export interface RowRef extends RequestRef {
  readonly index: number;
}

/** Which requests a table lists, and in which order. */
export interface Listing extends Subset {
  readonly sort: Sort;
  /** Leaves out the requests with no model call, as the figures do, unless none has one. */
  readonly onlyModelRequests?: boolean;
}

/** What a page may ask the backend. None of it changes or writes anything. */
export interface Queries extends ComparisonQueries, WhatIfQueries {
  counts(params: Subset & { requestId: string | null; listed?: Listed | null }): R.Counts;
  completions(params: { set: string; text: string }): R.Completion[];
  overview(params: Subset): R.Overview;
  summary(params: Subset): R.Summary;
  steps(params: Subset): R.StepTable;
  groups(params: Subset & { key: string }): R.Capped<R.Group>;
  /** Null with too few groups to rank. */
  sweeps(params: Subset): Sweep[];
  ranking(params: Subset & { key: string }): R.RankingView | null;
  groupKeys(params: Subset): { key: string; values: number }[];
  budgets(params: Subset): R.Capped<R.BudgetRow>;
  plot(params: Subset & { plot: PlotKey }): R.Plot;
  series(params: Subset & { chosen: string | null }): R.SeriesView;
  columns(params: { set: string }): { available: R.Column[]; usual: ColumnKey[] };
  requests(params: Listing & Window & { columns: readonly ColumnKey[] | null }): R.RequestTable;
  requestId(params: { set: string; index: number }): string;
  /** Its place in the sorted table, or -1. */
  requestPosition(params: Listing & { id: string }): number;
  waterfall(params: RequestRef): R.Waterfall;
  waterfallRows(params: RequestRef & RowOptions & Window): R.Rows<R.WaterfallRow>;
  spanDetails(params: RowRef): R.SpanDetails;
  /** The only way that a private value leaves the backend. */
  reveal(params: RowRef & { owner: R.FieldOwner; position: number }): { text: string; cut: boolean };
  callTree(params: Subset & Window & { collapsed: readonly string[] }): R.CallTree;
  streaming(params: Subset): R.Streaming;
  requestStream(params: RequestRef): R.RequestStream;
  sources(params: { set: string }): R.SourcesView;
  diagnosis(params: Subject): R.DiagnosisView;
  /** Those of ttft-lens.json that can apply to this set. */
  corrections(params: { set: string }): { entry: ConfigEntry; text: Text }[];
}

export type ReportFormat = 'markdown' | 'json' | 'csv' | 'html';

/** The editor's translations, for a report that people will read. English has none. */
export interface InLanguage {
  readonly bundle: Bundle;
}

export type Correction = RowRef & ({ kind: R.SpanCorrection } | { kind: 'first-content-event'; event: number });

/** What a correction is in ttft-lens.json: an item of one of its lists, or a span's name with its meaning. */
export type ConfigEntry =
  | { readonly setting: 'answeringCalls'; readonly value: Config['answeringCalls'][number] }
  | { readonly setting: 'firstContentEvents'; readonly value: Config['firstContentEvents'][number] }
  | { readonly setting: 'answerRoutes'; readonly value: string }
  | { readonly setting: 'spans'; readonly name: string; readonly value: SpanMeaning };

/** With the two swapped, it undoes itself. */
export interface ConfigChange {
  readonly add: readonly ConfigEntry[];
  readonly remove: readonly ConfigEntry[];
}

export interface Story {
  readonly id: string;
  readonly title: Text;
  readonly description: Text;
  /** One set named `traces`, or a pair named `before` and `after`. */
  readonly sides: readonly string[];
}

export type Query = { [K in keyof Queries]: { name: K; params: Params<Queries, K> } }[keyof Queries];

export interface BackendCalls extends PullCalls, EvidenceCalls, RecordingCalls {
  /** Reads the files, and replaces the set of that name once it has succeeded. `aliases` rename the paths of copies. */
  open(params: {
    set: string;
    paths: string[];
    aliases: [copy: string, original: string][];
    /** The editor's settings, which overrule those of ttft-lens.json. */
    thresholds?: Partial<Thresholds>;
    excerpt?: Excerpt;
    /** A comparison says itself that the excerpt has left a side without traces. */
    mayBeEmpty?: boolean;
  }): {
    requests: number;
    spans: number;
    problems: number;
    configPath: string | null;
  };
  query(params: Query): Reply<Queries, keyof Queries>;
  codeLocation(params: RowRef): R.CodeLocation | null;
  changeFor(params: Correction): ConfigChange;
  /** Saves it in the set's ttft-lens.json, or a new one in `folder`, and gives that file's path. */
  changeConfig(params: { set: string; change: ConfigChange; folder: string }): string;
  markdown(params: Subject & InLanguage): string;
  /** Writes to `path`. That is `target`, or is copied there, so `target` must not be one of the input files. */
  writeReport(
    params: Subset & InLanguage & { format: ReportFormat; waterfallIds: string[]; path: string; target: string },
  ): void;
  comparisonMarkdown(params: PairRef & InLanguage): string;
  writeComparison(
    params: InLanguage & { pair: PairRef; format: ReportFormat; shown?: ShownRequests; path: string; target: string },
  ): void;
  stories(params: null): Story[];
  writeStory(params: { id: string; side: string; path: string }): void;
}

export type Status =
  | { readonly state: 'loading'; readonly share: number | null }
  /** `revision` changes with each reading. `staleBecause` says why the latest one failed. */
  | { readonly state: 'ready'; readonly revision: number; readonly staleBecause: Text | null }
  | { readonly state: 'failed'; readonly message: Text }
  | { readonly state: 'cancelled' };

/** All that a page's buttons can set off in the editor. A page never names a command. */
export type Action =
  | 'cancel'
  | 'reload'
  | 'showLog'
  | 'openAsText'
  | 'openFiles'
  | 'openSample'
  | 'addFiles'
  | 'addMetrics'
  | 'editSettings'
  | 'undoCorrection'
  | 'breakDownBy'
  | 'chooseColumns'
  | 'compareWith'
  | 'readPart'
  | 'copyWhatIfCommand'
  | 'exportReport';

export interface HostCalls {
  /** A page calls it each time that it starts, with the state that it had saved. */
  connect(params: { view: ViewState }): void;
  viewChanged(params: { view: ViewState }): void;
  setTitle(params: { title: string }): void;
  query(params: Query): Reply<Queries, keyof Queries>;
  act(params: { action: Action }): void;
  openSource(params: RowRef): void;
  correct(params: Correction): void;
  addProbe(params: { probe: ProbeName }): void;
  copy(params: { text: string }): void;
  copyDiagnosis(params: Subject): void;
}

export interface PageCalls {
  setStatus(params: Status): void;
  show(params: { view: Partial<ViewState>; landmark?: Landmark }): void;
}

export type NoCalls = Record<never, never>;

/** Written into a page's HTML. `sources` are URIs, which the page saves so that it can be restored. */
export interface PageSetup {
  readonly kind: 'analysis' | 'comparison';
  readonly title: string;
  readonly sources: readonly string[];
  readonly isOneFile: boolean;
  /** A comparison's sets of URIs by name, in place of `sources`. */
  readonly pair?: { readonly sets: Readonly<Record<string, readonly string[]>>; readonly source: PairSource };
  readonly bundle: Bundle;
}

export interface SavedPage {
  readonly sources: readonly string[];
  readonly pair?: PageSetup['pair'];
  readonly view: ViewState;
}
