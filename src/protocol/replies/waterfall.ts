/** One request's waterfall, and the details of a span. */
import type { Measure } from '../../core/model/measure';
import type { AnsweringRule, Scope, SliceKey } from '../../core/model/request';
import type { TimelineMark, TimelineRow } from '../../core/model/timeline';
import type { Text } from '../../core/text/message';
import type { Bar, BarPiece } from '../../core/views/bars';
import type { Range } from '../view-state';
import type { Capped } from './lists';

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
