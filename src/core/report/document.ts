/** A report as plain blocks. A renderer gives each text its words in one language, and escapes them for its medium. */
import type { Timeline } from '../model/timeline';
import type { SideKey } from '../stats/sides';
import { message, joined, english, type Text, type Language } from '../text/message';
import type { SeriesLine } from '../views/series';
import type { Bar } from '../views/bars';
import type { Sweep } from '../views/sweep';
import { type Maybe, present } from '../lists';

export interface Item {
  readonly title?: Text;
  /** Said more quietly beside the title. */
  readonly aside?: Text;
  readonly text: Text;
  readonly details?: readonly Text[];
  readonly snippet?: { readonly language: string; readonly code: string };
}

export interface Series {
  readonly name: Text;
  readonly points: readonly (readonly [x: number, y: number])[];
  /** A comparison's side is drawn in grey or black, since the colours stand for slices. */
  readonly side?: SideKey;
}

export interface Plot {
  readonly type: 'plot';
  readonly title: Text;
  readonly mark: 'dots' | 'line';
  readonly x: 'time' | 'ms' | 'count';
  readonly y: 'ms' | 'share';
  readonly series: readonly Series[];
  /** Metrics to draw under a plot over time, from its first point to its last. */
  readonly below?: readonly SeriesLine[];
}

export interface Table {
  readonly type: 'table';
  readonly head: readonly Text[];
  /** One letter a column: `l` or `r`. */
  readonly align: string;
  readonly rows: readonly (readonly Text[])[];
}

export type Block =
  | { readonly type: 'title' | 'heading' | 'subheading' | 'paragraph' | 'note'; readonly text: Text }
  | Table
  | { readonly type: 'list'; readonly numbered?: boolean; readonly items: readonly Item[] }
  /** In a terminal, brief bars have no table of slices under them. */
  | {
      readonly type: 'bars';
      readonly rows: readonly { readonly name: Text; readonly bar: Bar }[];
      readonly isBrief?: boolean;
    }
  /** Waterfalls with one `scaleMs` share a time axis in HTML. */
  | {
      readonly type: 'waterfall';
      readonly timeline: Timeline;
      readonly unresolvedMs: number;
      readonly scaleMs?: number;
    }
  /** Drawn in HTML only. */
  | Plot
  | { readonly type: 'sweep'; readonly sweep: Sweep };

export type Document = readonly Block[];

export const section = (heading: Text, blocks: Document): Block[] =>
  blocks.length === 0 ? [] : [{ type: 'heading', text: heading }, ...blocks];

export const list = (items: readonly Item[], numbered = false): Block[] =>
  items.length === 0 ? [] : [{ type: 'list', numbered, items }];

export const note = (text: Maybe<Text>): Block[] => (text ? [{ type: 'note', text }] : []);

/** Short items on one line. */
export const dotted = (items: readonly Maybe<Text>[]): Text => joined(present(items), ' · ');

export const whereText = (filter: Text | undefined) => filter && message('Where: {filter}', { filter });

/** How a document is rendered. Only a terminal uses the width and the colours. */
export interface Style {
  readonly language: Language;
  readonly columns: number;
  readonly color: boolean;
}

/** For a file or a pipe. The width is fixed, so that the same input gives the same bytes. */
export const PLAIN_STYLE: Style = { language: english, columns: 100, color: false };
