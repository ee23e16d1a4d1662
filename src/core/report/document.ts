/** A report as plain blocks. Every string in one is plain text: each renderer escapes it for its own medium. */
import type { Timeline } from '../model/timeline';
import type { Bar } from '../stats/slice-bars';

export interface Item {
  readonly title?: string;
  /** Said more quietly beside the title. */
  readonly aside?: string;
  readonly text: string;
  readonly details?: readonly string[];
  readonly snippet?: { readonly language: string; readonly code: string };
}

export interface Series {
  readonly name: string;
  readonly points: readonly (readonly [x: number, y: number])[];
}

export interface Plot {
  readonly type: 'plot';
  readonly title: string;
  readonly mark: 'dots' | 'line';
  readonly x: 'time' | 'ms' | 'count';
  readonly y: 'ms' | 'share';
  readonly series: readonly Series[];
}

export interface Table {
  readonly type: 'table';
  readonly head: readonly string[];
  /** One letter a column: `l` or `r`. */
  readonly align: string;
  readonly rows: readonly (readonly string[])[];
}

export type Block =
  | { readonly type: 'title' | 'heading' | 'subheading' | 'note'; readonly text: string }
  | Table
  | { readonly type: 'list'; readonly numbered?: boolean; readonly items: readonly Item[] }
  | { readonly type: 'bars'; readonly rows: readonly { readonly name: string; readonly bar: Bar }[] }
  | { readonly type: 'waterfall'; readonly timeline: Timeline; readonly unresolvedMs: number }
  /** Drawn in HTML only. */
  | Plot;

export type Document = readonly Block[];

export const section = (heading: string, blocks: Document): Block[] =>
  blocks.length === 0 ? [] : [{ type: 'heading', text: heading }, ...blocks];

export const list = (items: readonly Item[], numbered = false): Block[] =>
  items.length === 0 ? [] : [{ type: 'list', numbered, items }];
