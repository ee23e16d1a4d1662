/** The table of requests, and its filter. */
import type { Measure } from '../../core/model/measure';
import type { Scope } from '../../core/model/request';
import type { Text } from '../../core/text/message';
import type { Bar } from '../../core/views/bars';
import type { ColumnKey } from '../view-state';
import type { Rows } from './lists';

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

export interface Completion {
  readonly label: string;
  readonly detail: Text;
  /** The whole filter up to the caret, once this is taken. */
  readonly text: string;
}
