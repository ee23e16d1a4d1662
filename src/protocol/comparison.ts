/** What a comparison's page may ask, and what it gets back. */
import type { BySide, Comparison, GroupChange, SideKey } from '../core/compare/types';
import type { Measure } from '../core/model/measure';
import type { Milestone, SliceKey } from '../core/model/request';
import { joined, message, type Text } from '../core/text/message';
import type { Bar } from '../core/views/bars';
import { type Capped, type DiagnosisView, type Rows, type Window } from './replies';
import { type ViewState, comparisonOf, type Behind, type ComparisonState } from './view-state';

/** Where the two sides come from. The backend's sets are named `before` and `after`, or `WHOLE_SET` if one is split. */
export type PairSource =
  /** With `byTime` the user gave no order, and the set that starts first is the earlier side. */
  | { readonly kind: 'sets'; readonly names: BySide<string>; readonly byTime: boolean }
  | { readonly kind: 'label'; readonly key: string; readonly values: BySide<string> }
  | { readonly kind: 'time'; readonly time: string };

export const WHOLE_SET = 'whole';

/** For the tab. `names` are those of two sets in the order of the sides, which is known only once both are read. */
export function pairTitle(source: PairSource, swapped = false, names?: BySide<Text>): Text {
  const both = ({ before, after }: BySide<Text>, isTurned: boolean) =>
    joined(isTurned ? [after, before] : [before, after], ' ↔ ');
  switch (source.kind) {
    case 'sets':
      return names ? both(names, false) : both(source.names, swapped);
    case 'label':
      return joined([source.key, both(source.values, swapped)], ': ');
    case 'time': {
      const { time } = source;
      return swapped ? message('From ↔ until {time}', { time }) : message('Until ↔ from {time}', { time });
    }
  }
}

/** What decides the two requests that the page draws. */
export type ShownRequests = Pick<ComparisonState, 'behind' | 'requestIds'>;

/** All that a comparison depends on. */
export interface PairRef extends Pick<ComparisonState, 'swapped' | 'groupBy'> {
  readonly source: PairSource;
  readonly filter: string;
  readonly milestone?: Milestone;
}

export function pairOf(source: PairSource, view: ViewState): PairRef {
  const { swapped, groupBy } = comparisonOf(view);
  return { source, swapped, groupBy, filter: view.filter, milestone: view.milestone };
}

export interface ComparisonView extends Omit<Comparison, 'diagnosis' | 'groups'> {
  readonly names: BySide<Text>;
  readonly bars: BySide<Bar>;
  /** The backend's set that each side's requests are in. */
  readonly sets: BySide<string>;
  readonly filterError: Text | null;
  /** Only a stretch of time or a sample was read. */
  readonly isExcerpt: boolean;
  readonly problems: Capped<Text>;
  readonly groups: Capped<GroupChange>;
  /** Waits in rising order, each with the share of the requests answered within it. */
  readonly distributions: BySide<readonly (readonly [ms: number, share: number])[]>;
  readonly diagnosis: DiagnosisView;
}

export interface ComparedRequest {
  readonly id: string;
  readonly name: string;
  readonly startEpochMs: number | null;
  readonly failed: boolean;
  /** The figure that the list is ordered by. */
  readonly figure: Measure;
  readonly bar: Bar;
}

export interface ComparedRequests extends Rows<ComparedRequest> {
  /** The figure has no request on this side, so all are listed. */
  readonly isWidened: boolean;
  readonly chosen: { readonly id: string; readonly position: number } | null;
  /** One scale for both sides. */
  readonly maxMs: number;
}

/** Its figures are means for each request of a side, and null where that side lacks the step. */
export interface ComparedStep {
  readonly key: string;
  readonly depth: number;
  readonly name: Text;
  readonly service: string | null;
  readonly slices: readonly SliceKey[];
  readonly hasChildren: boolean;
  readonly collapsed: boolean;
  readonly criticalMs: BySide<number | null>;
  readonly ownChangeMs: number;
  readonly worstRequestIds: BySide<string | null>;
}

export interface ComparedTree extends Rows<ComparedStep> {
  readonly isSampled: boolean;
  readonly maxChangeMs: number;
}

export interface SplitChoices {
  /** Those with several values, in order of first appearance. What a release changes comes first. */
  readonly labels: readonly { readonly key: string; readonly values: readonly string[] }[];
  /** The first request's start, the middle one's and the last one's. */
  readonly times: readonly [string, string, string] | null;
}

export interface ComparisonQueries {
  comparison(params: PairRef): ComparisonView;
  comparedRequests(
    params: PairRef & Window & { side: SideKey; behind: Behind | null; id: string | null },
  ): ComparedRequests;
  comparedTree(params: PairRef & Window & { toggled: readonly string[] }): ComparedTree;
  comparedKeys(params: PairRef): { readonly available: readonly string[]; readonly used: readonly string[] };
  splitChoices(params: { set: string }): SplitChoices;
}
